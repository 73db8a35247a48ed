"""The truth that the simulated Flickr serves, and the ways in which it can change."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

_RECENT = timedelta(days=180)


class World:
    """Everything public at the time `now`, as frames. See `presets` for how to get one.

    users:  user_id, user_name, is_pro
    groups: group_id, name, alias, member_count, unlisted_count, is_featured
    photos: photo_id, user_id, title, tags, uploaded_at, taken_at, license, latitude, longitude,
            subject; in the order of photo_id
    pools:  group_id, photo_id, added_at
    themes: group_id, subject, peak_at; the planted themes

    Change it through its methods, which a running server notices at once.
    """

    def __init__(
        self,
        users: pl.DataFrame,
        groups: pl.DataFrame,
        photos: pl.DataFrame,
        pools: pl.DataFrame,
        themes: pl.DataFrame,
        now: datetime,
        seed: int,
    ) -> None:
        self.users = users
        self.groups = groups
        self.photos = photos
        self.pools = pools
        self.themes = themes
        self.now = now
        self.revision = 0
        self.private_photo_ids: set[str] = set()
        self.deleted_user_ids: set[str] = set()
        self.closed_group_ids: set[str] = set()
        self.former_members: set[tuple[str, str]] = set()
        self._rng = np.random.default_rng(seed)
        self._last_number = int(photos["photo_id"][-1])

    @property
    def group_ids(self) -> list[str]:
        """The featured groups: those meant to be followed. Any others are met through people."""
        return self.groups.filter("is_featured")["group_id"].to_list()

    def group_url(self, group_id: str) -> str:
        alias = self.groups.filter(group_id=group_id)["alias"].item()
        return f"https://www.flickr.com/groups/{alias}/"

    def photo(self, photo_id: str) -> pl.DataFrame:
        """The photo's row, or no rows."""
        found = self.photos.slice(self.photos["photo_id"].search_sorted(photo_id), 1)
        return found if found["photo_id"].to_list() == [photo_id] else found.clear()

    def pool(self, group_id: str) -> pl.DataFrame:
        """A group's photos with their `added_at`, the latest added first."""
        entries = self.pools.filter(group_id=group_id)
        rows = self.photos[self.photos["photo_id"].search_sorted(entries["photo_id"])]
        return rows.with_columns(entries["added_at"]).sort("added_at", "photo_id", descending=True)

    def advance(self, days: float) -> list[str]:
        """Move the clock on, and give the new photos' ids. People go on as they recently did."""
        recent = self.photos.filter(pl.col("uploaded_at") > self.now - _RECENT)
        count = self._rng.poisson(len(recent) * timedelta(days=days) / _RECENT)
        models = recent[self._rng.integers(max(len(recent), 1), size=count)]
        return self._upload_like(models, self.pools, timedelta(days=days))

    def add_photos(self, group_id: str, count: int = 1) -> list[str]:
        """Upload photos like the group's own to its pool alone, a minute apart; give the ids."""
        pool = self.pool(group_id)
        models = pool[self._rng.integers(len(pool), size=count)].drop("added_at")
        return self._upload_like(
            models, self.pools.filter(group_id=group_id), timedelta(minutes=count)
        )

    def add_to_pool(self, group_id: str, photo_id: str) -> None:
        """Put an existing photo at the top of a pool."""
        self.now += timedelta(minutes=1)
        entry = pl.DataFrame({"group_id": group_id, "photo_id": photo_id, "added_at": self.now})
        self.pools = pl.concat([self.pools.remove(group_id=group_id, photo_id=photo_id), entry])
        self.revision += 1

    def remove_from_pool(self, group_id: str, photo_id: str) -> None:
        self.pools = self.pools.remove(group_id=group_id, photo_id=photo_id)
        self.revision += 1

    def edit_photo(self, photo_id: str, **values: object) -> None:
        """Give new values to columns of `photos`, such as `tags="sea gull"`."""
        is_edited = pl.col("photo_id") == photo_id
        self.photos = self.photos.with_columns(
            pl.when(is_edited)
            .then(pl.lit(value, self.photos.schema[name]))
            .otherwise(name)
            .alias(name)
            for name, value in values.items()
        )
        self.revision += 1

    def delete_photo(self, photo_id: str) -> None:
        self._withdraw([photo_id])

    def make_private(self, photo_id: str) -> None:
        """To the API this is a deletion; the image host answers 403 in place of 404."""
        self.private_photo_ids.add(photo_id)
        self._withdraw([photo_id])

    def delete_user(self, user_id: str) -> None:
        self.deleted_user_ids.add(user_id)
        self._withdraw(self.photos.filter(user_id=user_id)["photo_id"].to_list())
        self.users = self.users.remove(user_id=user_id)
        self.revision += 1

    def close_pool(self, group_id: str) -> None:
        """Show a pool to its members only. It stays in `pools`, but the API no longer tells."""
        self.closed_group_ids.add(group_id)
        self.revision += 1

    def leave_group(self, group_id: str, user_id: str) -> None:
        """End a membership and leave the photos, as when an admin invites a stranger's photo."""
        self.former_members.add((group_id, user_id))
        self.revision += 1

    def _withdraw(self, photo_ids: list[str]) -> None:
        self.pools = self.pools.remove(pl.col("photo_id").is_in(photo_ids))
        self.photos = self.photos.remove(pl.col("photo_id").is_in(photo_ids))
        self.revision += 1

    def _upload_like(self, models: pl.DataFrame, pools: pl.DataFrame, span: timedelta) -> list[str]:
        """Spread new photos over the coming span, each in its model's places among `pools`."""
        place = pl.int_range(1, pl.len() + 1, dtype=pl.Int64)
        seconds = place * int(span.total_seconds()) // pl.len()
        uploaded_at = pl.lit(self.now) + pl.duration(seconds=seconds)
        new = models.with_columns(
            model_id="photo_id",
            photo_id=(place + self._last_number).cast(pl.String),
            uploaded_at=uploaded_at,
            taken_at=uploaded_at - (pl.col("uploaded_at") - pl.col("taken_at")),
        )
        entries = new.join(pools, left_on="model_id", right_on="photo_id", maintain_order="left")
        self.photos = pl.concat([self.photos, new.drop("model_id")], rechunk=True)
        self.pools = pl.concat(
            [self.pools, entries.select("group_id", "photo_id", added_at="uploaded_at")]
        )
        self._last_number += len(new)
        self.now += timedelta(seconds=int(span.total_seconds()))
        self.revision += 1
        return new["photo_id"].to_list()
