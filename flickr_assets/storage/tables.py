"""How a table is declared. DuckDB comments, Dagster's metadata and the docs derive from this."""

from dataclasses import dataclass, replace
from typing import Literal

# What a pseudonymous export does with a column: ids are replaced, and personal text is left out.
Privacy = Literal["none", "user_id", "photo_id", "personal"]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """A DuckDB type: VARCHAR, BOOLEAN, INTEGER, DOUBLE, TIMESTAMP, FLOAT[] and so on."""
    description: str
    sources: tuple[str, ...] = ()
    """`table.column` names. Left empty: the inputs' columns of the same name, else the table's."""
    privacy: Privacy = "none"

    def renamed(self, name: str, description: str) -> "Column":
        return replace(self, name=name, description=description)


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    """Starts with the grain: "One row per ..."."""
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """The `table.column` names behind the columns that name none of their own."""
    is_internal: bool = False
    """Passed between steps, and left out of the warehouse."""
    is_history: bool = False
    """Kept with the raw data, and given back to its step as an input the next time."""

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]
