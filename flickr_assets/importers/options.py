"""What the user can say about the files of one import."""

from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class Options:
    group: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """Our name for a column, and the file's. An empty name leaves ours unread."""
    split_by: str | None = None
    split_tags: tuple[str, ...] = ()
    dates: DateOrder | None = None
    encoding: str = "utf-8-sig"
    include_private: bool = False
