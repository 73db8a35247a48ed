"""How a unit of work declares what it reads and writes. Each step becomes one Dagster asset.

Functions are named as "module:function" and imported only when they run, so that planning a run
loads neither Numba nor Polars. A step's code version covers that module and all that it imports.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from flickr_assets.storage.tables import Table

if TYPE_CHECKING:
    import polars as pl

    from flickr_assets.settings import Settings
    from flickr_assets.storage.folder import DataFolder

# The last step, which loads every other step's tables.
WAREHOUSE = "warehouse"


@dataclass(frozen=True)
class Check:
    """A query that returns offending rows. It runs before its step's result is kept."""

    name: str
    description: str
    query: str
    is_blocking: bool = True


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    section: str
    """The heading under which Dagster draws the asset."""
    function: str
    """One of four signatures, by `is_per_group` and `is_pull`:

    - per group: `(Group) -> Outcome`, with no I/O, since it may run on another machine;
    - over all groups: `(Workspace) -> Outcome`;
    - a pull, per group: `(Pull) -> Iterator[Pulled]`, one for each group;
    - any other pull: the same, yielding one whose `group_id` is None.
    """
    tables: tuple[Table, ...] = ()
    inputs: tuple[str, ...] = ()
    """The tables that it reads. A per-group step is skipped when one of them was."""
    optional_inputs: tuple[str, ...] = ()
    """Tables that a per-group step takes as empty when they were skipped."""
    settings: tuple[str, ...] = ()
    """The settings that its result depends on, such as "seed", "themes" or "crawl.people"."""
    is_per_group: bool = False
    is_pull: bool = False
    """It fetches raw data from Flickr, and so runs only when asked for."""
    after: tuple[str, ...] = ()
    """Steps that come first without making it stale, such as the pulls whose raw data it reads."""
    probe: str | None = None
    """`(DataFolder) -> str`: a quick fingerprint of the raw data that it reads."""
    checks: tuple[Check, ...] = ()
    query: str | None = None
    """The SQL of a SQL model."""
    problem: str | None = None
    """Why a SQL model cannot run. It is reported as that step's failure, and stops no other."""

    @property
    def all_inputs(self) -> tuple[str, ...]:
        return (*self.inputs, *self.optional_inputs)


@dataclass(frozen=True)
class Plot:
    """A small chart to show beside a materialization."""

    x: list[int] | list[str]
    y: list[float]


# Shown in Dagster. It never names a person or a photo.
Metadata = dict[str, int | float | str | bool | Plot]


@dataclass
class Outcome:
    """What a step made. Frames are cast to the declared types; a table left out is empty.

    A per-group step need not add the `group_id` column.
    """

    frames: dict[str, pl.DataFrame] = field(default_factory=dict)
    metadata: Metadata = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    """All that a per-group step sees: its group's rows of each input table, without `group_id`."""

    id: str
    settings: Settings
    frames: Mapping[str, pl.DataFrame]
    shared: dict[Any, Any] = field(default_factory=dict)
    """Work that the group's steps in one run can save one another. Any of them may run alone."""

    def __getitem__(self, table: str) -> pl.DataFrame:
        return self.frames[table]


@dataclass
class Pull:
    """One crawl, handed to each of its pulls in turn."""

    folder: DataFolder
    settings: Settings
    group_ids: list[str] | None = None
    """None means every followed group."""
    is_full: bool = False
    calls_left: int | None = None
    """What remains of the budget of API calls. Pulls count it down."""
    is_stopped: bool = False
    """Set by a pull when no further call can succeed, as with a refused key."""


@dataclass(frozen=True)
class Pulled:
    """How a pull ended, for one group or as a whole."""

    group_id: str | None
    status: Literal["done", "skipped", "failed"] = "done"
    reason: str = ""
    metadata: Metadata = field(default_factory=dict)
