"""A group's time axis: which clock it runs on, which dates can be believed, and its slots."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast, get_args

import numpy as np
import polars as pl

from flickr_assets.settings.relations import Clock, RelationSettings, Slot

_FLICKR_OPENED = datetime(2004, 1, 1)
_FIRST_PHOTOGRAPH = datetime(1826, 1, 1)
# A date this far from the bulk of a group's is a camera's reset clock or a slip of the keyboard.
_STRAY = np.timedelta64(25 * 365, "D")
_MAX_SLOTS = 250
# For each slot: a NumPy unit, how many of them it lasts, and a shift that starts weeks on Monday.
_SLOTS: dict[Slot, tuple[str, int, int]] = {
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}


@dataclass(frozen=True)
class TimeAxis:
    """Slots are numbered from 1970, so a slot keeps its number as a group grows."""

    clock: Clock
    slot: Slot
    earliest: np.datetime64
    latest: np.datetime64

    def times(self, photos: pl.DataFrame) -> np.ndarray:
        """Each photo's time; NaT where it has none that can be believed."""
        times = _possible_times(photos, self.clock)
        is_believed = (times >= self.earliest) & (times <= self.latest)
        return np.where(is_believed, times, np.datetime64("NaT", "us"))


def slot_numbers(times: np.ndarray, slot: Slot) -> np.ndarray:
    unit, length, shift = _SLOTS[slot]
    return (times.astype(f"datetime64[{unit}]").astype(np.int64) + shift) // length


def slot_starts(numbers: np.ndarray, slot: Slot) -> np.ndarray:
    unit, length, shift = _SLOTS[slot]
    return (numbers * length - shift).astype(f"datetime64[{unit}]").astype("datetime64[us]")


def fitting_slot(times: np.ndarray, max_slots: int) -> Slot:
    """The shortest slot of which at most `max_slots` cover some sorted times, or else the year."""
    # A few early or late photos must not coarsen the slots of all the rest.
    few = len(times) // 100
    ends = times[[few, -1 - few]]
    return next((slot for slot in _SLOTS if np.ptp(slot_numbers(ends, slot)) < max_slots), "year")


def choose_axis(photos: pl.DataFrame, settings: RelationSettings) -> TimeAxis | None:
    """The axis that suits these photos; None if none of them has a date."""
    dated = {}
    for clock in dict.fromkeys((settings.clock, *get_args(Clock))):
        times = _possible_times(photos, clock)
        dated[clock] = np.sort(times[~np.isnat(times)])
    most = max(map(len, dated.values()))
    if not most:
        return None
    clock, times = next(pair for pair in dated.items() if 2 * len(pair[1]) >= most)

    earliest, latest = times[len(times) // 10] - _STRAY, times[-1 - len(times) // 10] + _STRAY
    times = times[(times >= earliest) & (times <= latest)]
    slot = fitting_slot(times, _MAX_SLOTS) if settings.slot == "auto" else settings.slot
    return TimeAxis(cast(Clock, clock), slot, earliest, latest)


def _possible_times(photos: pl.DataFrame, clock: Clock) -> np.ndarray:
    times = _column(photos, f"{clock}_at")
    is_possible = times >= np.datetime64(_FIRST_PHOTOGRAPH if clock == "taken" else _FLICKR_OPENED)
    if clock == "taken":
        for posted in ("uploaded", "added"):
            # The camera's clock is local time, so it can be up to a day ahead of Flickr's.
            is_possible &= ~(times > _possible_times(photos, posted) + np.timedelta64(timedelta(1)))
    return np.where(is_possible, times, np.datetime64("NaT", "us"))


def _column(photos: pl.DataFrame, name: str) -> np.ndarray:
    return photos[name].cast(pl.Datetime("us")).to_numpy()
