"""What the user can say about an export."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["parquet", "csv"]


@dataclass(frozen=True)
class Options:
    names: tuple[str, ...] = ()
    """Tables and graphs. None at all means every one."""
    format: Format = "parquet"
    is_identified: bool = False
    include_private: bool = False
    min_tag_owners: int = 1
    licenses: tuple[str, ...] = ()
    with_attributions: bool = False
