"""The step `themes`: gathers what a reader is told about each theme, at every K."""

from collections import defaultdict

import numpy as np
import polars as pl

from flickr_assets.analysis.themes import content, descent
from flickr_assets.analysis.themes.activity import Calendar, People
from flickr_assets.analysis.themes.blocks import Blocks, cross_count
from flickr_assets.analysis.themes.content import Entries
from flickr_assets.analysis.themes.problem import Problem, stored_labels, stored_photo_ids
from flickr_assets.analysis.themes.time_axis import choose_axis
from flickr_assets.analysis.themes.trust import stability
from flickr_assets.storage.steps import Group, Metadata, Outcome

# The relations that say what a photo shows. A newcomer's photo, or a late one, is not off-theme.
_SUBJECT = ("tag", "title", "visual")
_OFF_THEME_FIT = 0.2
_OFF_THEME_PHOTOS = 200


def themes(group: Group) -> Outcome:
    problem, photo_ids = Problem.read(group), stored_photo_ids(group)
    fits = group["theme_fits"]
    strongest, memberships = (
        dict(zip(fits["k"], fits[name].explode().to_numpy().reshape(len(fits), -1), strict=True))
        for name in ("strongest", "memberships")
    )
    best = group["modularity_curves"].filter("is_best")["k"].item()
    stabilities = stability(problem, strongest[best], best, group.settings)

    describer = _Describer(group, problem, photo_ids)
    for k in strongest:
        describer.add(k, strongest[k], memberships[k])
    frames = describer.frames()
    frames["off_theme_photos"] = describer.off_theme(strongest[best], best)

    is_best = pl.col("k") == best
    history, frames["theme_history_photos"] = descent.follow(
        frames["themes"].filter(is_best).select("theme", "label", "photo_count"),
        pl.DataFrame({"photo_id": photo_ids, "theme": strongest[best]}),
        group["theme_history"],
        group["theme_history_photos"],
    )
    frames["theme_history"] = descent.forget_lost_tags(history, describer.tags)
    ids = dict(history.select("theme", "lasting_id").rows())
    at_best = pl.DataFrame(
        {"stability": stabilities, "lasting_id": [ids.get(theme) for theme in range(best)]},
        nan_to_null=True,
    )
    frames["themes"] = frames["themes"].with_columns(
        is_best=is_best,
        **{
            column.name: pl.when(is_best).then(pl.lit(column).gather(pl.col("theme") % best))
            for column in at_best
        },
    )
    return Outcome(frames, _metadata(frames, best))


class _Describer:
    """Takes the fits in rising order of K, and makes the tables that have rows for each."""

    def __init__(self, group: Group, problem: Problem, photo_ids: pl.Series) -> None:
        photos, copies = group["group_photos"], group["near_duplicates"]
        self._axis = choose_axis(photos, group.settings.relations)
        if len(photos) > len(photo_ids):
            photos = photos.filter(pl.col("photo_id").is_in(photo_ids.implode()))
        self._photo_ids, self._weights = photo_ids, problem.relation_weights
        self._entries = {name: Entries.of(matrix) for name, matrix in problem.weighted().items()}
        self._people = People(photos["user_id"])
        times = self._axis.times(photos) if self._axis else None
        self._calendar = None if times is None or np.isnat(times).all() else Calendar(times)
        self.tags = stored_labels(group, "tag", "tag")
        if "tag" in self._entries:
            self._scorer = content.TagScorer(
                self._entries["tag"], problem.photo_weights, self._people.owners
            )
        self._duplicates = None
        if len(copies):
            originals = photo_ids.replace(copies["photo_id"], copies["original_id"])
            self._duplicates = originals.rank("dense").to_numpy() - 1
        self._tables: dict[str, Blocks] = defaultdict(Blocks)
        self._earlier: tuple[np.ndarray, np.ndarray] | None = None

    def add(self, k: int, themes: np.ndarray, memberships: np.ndarray) -> None:
        sizes = np.bincount(themes, minlength=k)
        summary, rows = self._people.describe(themes, sizes)
        self._tables["theme_contributors"].add(k, **rows)
        if self._calendar:
            period, rows = self._calendar.describe(themes, k)
            self._tables["theme_timelines"].add(k, **rows)
            summary |= period
        summary |= self._add_descent(k, themes)
        self._tables["themes"].add(k, theme=np.arange(k), photo_count=sizes, **summary)
        self._add_content(k, themes, memberships)

    def _add_descent(self, k: int, themes: np.ndarray) -> dict[str, np.ndarray]:
        parents, branches = np.full(k, -1), np.arange(k)
        if self._earlier:
            shared = cross_count(self._earlier[0], themes, (k - 1, k))
            self._tables["theme_hierarchy"].add(k - 1, **descent.flows(shared))
            parents = np.where(shared.any(axis=0), shared.argmax(axis=0), -1)
            branches = descent.branches(shared, self._earlier[1])
        self._earlier = themes, branches
        return {"parent_theme": parents, "branch": branches}

    def _add_content(self, k: int, themes: np.ndarray, memberships: np.ndarray) -> None:
        # The floor lets membership and the spread over owners decide where nothing else does.
        likeness = np.full(len(themes), 0.01)
        for place, (name, entries) in enumerate(self._entries.items()):
            profiles = entries.profiles(themes, k)
            links = content.links(entries, profiles)
            self._tables["theme_links"].add(
                k, relation=np.full_like(links["theme"], place), **links
            )
            if name in _SUBJECT:
                likeness += self._weights[name] * entries.likeness(profiles, themes, is_member=True)
            if name == "tag":
                self._tables["theme_label_tags"].add(k, **self._scorer.telling(profiles, themes))
        rows = content.typical(
            likeness * memberships, themes, self._people.owners, self._duplicates
        )
        self._tables["typical_photos"].add(k, **rows)

    def frames(self) -> dict[str, pl.DataFrame]:
        labels = {
            "photo_id": self._photo_ids,
            "user_id": self._people.ids,
            "tag": self.tags,
            "relation": pl.Series(list(self._entries)),
        }
        frames = {name: blocks.frame(**labels) for name, blocks in self._tables.items()}
        tags = defaultdict(list)
        if "theme_label_tags" in frames:
            for k, theme, tag in frames["theme_label_tags"].select("k", "theme", "tag").rows():
                tags[k, theme].append(tag)
        names = [content.label(tags[key]) for key in frames["themes"].select("k", "theme").rows()]
        frames["themes"] = frames["themes"].with_columns(
            pl.col("top_owner_share").fill_nan(None),
            pl.when(pl.col("parent_theme") >= 0).then("parent_theme"),
            label=pl.Series(names, dtype=pl.String),
        )
        if self._axis and self._calendar:
            frames["theme_timelines"] = frames["theme_timelines"].with_columns(
                clock=pl.lit(self._axis.clock), period=pl.lit(self._calendar.period)
            )
        else:
            frames["themes"] = frames["themes"].with_columns(active_from=None, active_until=None)
        return frames

    def off_theme(self, themes: np.ndarray, k: int) -> pl.DataFrame:
        names = [name for name in _SUBJECT if name in self._entries]
        fits = content.best_fits([(self._entries[n], self._weights[n]) for n in names], themes, k)
        photos = np.flatnonzero(fits < _OFF_THEME_FIT)
        photos = photos[np.argsort(fits[photos], kind="stable")][:_OFF_THEME_PHOTOS]
        ranks = np.arange(len(photos)) + 1
        return pl.DataFrame(
            {"rank": ranks, "photo_id": self._photo_ids[photos], "fit": fits[photos]}
        )


def _metadata(frames: dict[str, pl.DataFrame], best: int) -> Metadata:
    found = frames["themes"].filter("is_best")
    statuses = frames["theme_history"]["status"].to_list()
    metadata: Metadata = {
        "themes": best,
        "top tags": "; ".join(found["label"].drop_nulls()),
        "new themes": statuses.count("new"),
        "vanished themes": statuses.count("vanished"),
        "off-theme photos": len(frames["off_theme_photos"]),
    }
    if stabilities := found["stability"].drop_nulls().to_list():
        metadata["mean stability"] = float(np.mean(stabilities))
    return metadata
