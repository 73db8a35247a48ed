"""Who posts in each theme, and when."""

import numpy as np
import polars as pl

from flickr_assets.analysis.themes.blocks import cells, cross_count, top_of_rows
from flickr_assets.analysis.themes.time_axis import fitting_slot, slot_numbers, slot_starts

_CONTRIBUTORS = 8
_MOST_PERIODS = 80

Columns = dict[str, np.ndarray]


class People:
    def __init__(self, user_ids: pl.Series) -> None:
        self.ids = user_ids.drop_nulls().unique().sort()
        # Photos without an owner share the last number.
        self.owners = (user_ids.rank("dense") - 1).fill_null(len(self.ids)).to_numpy()

    def describe(self, themes: np.ndarray, sizes: np.ndarray) -> tuple[Columns, Columns]:
        """Columns of `themes`, and rows of `theme_contributors`."""
        counts = cross_count(themes, self.owners, (len(sizes), len(self.ids) + 1))
        counts[:, -1] = 0
        theme, owner, rank = top_of_rows(counts, _CONTRIBUTORS)
        most = counts.max(axis=1)
        summary = {
            "owner_count": (counts > 0).sum(axis=1),
            "top_owner_share": np.where(most > 0, most / np.maximum(sizes, 1), np.nan),
        }
        rows = {"theme": theme, "rank": rank, "user_id": owner, "photo_count": counts[theme, owner]}
        return summary, rows


class Calendar:
    def __init__(self, times: np.ndarray) -> None:
        """`times` has one for each photo, or NaT, and at least one that is known."""
        self._photos = np.argsort(times)[: np.count_nonzero(~np.isnat(times))]
        self._times = times[self._photos]
        self.period = fitting_slot(self._times, _MOST_PERIODS)
        numbers, self._periods = np.unique(
            slot_numbers(self._times, self.period), return_inverse=True
        )
        self._starts = slot_starts(numbers, self.period)

    def describe(self, themes: np.ndarray, k: int) -> tuple[Columns, Columns]:
        """Columns of `themes`, and rows of `theme_timelines`."""
        dated = themes[self._photos]
        counts = cross_count(dated, self._periods, (k, len(self._starts)))
        sizes = counts.sum(axis=1)
        ends = sizes.cumsum()
        # A theme with no dated photo points at the NaT on the end.
        times = np.append(self._times[np.argsort(dated, kind="stable")], np.datetime64("NaT", "us"))
        summary = {
            "active_from": times[np.where(sizes, ends - sizes + sizes // 10, -1)],
            "active_until": times[np.where(sizes, ends - 1 - sizes // 10, -1)],
        }
        theme, period = cells(counts > 0)
        rows = {
            "theme": theme,
            "starts_at": self._starts[period],
            "photo_count": counts[theme, period],
        }
        return summary, rows
