"""Dagster's SQLite event log, with its connections kept open.

The stock class makes a new engine for every event, so each one compiles its SQL again and syncs the
disk. With an event for each group and asset, that would cost more than the analysis.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage


class PooledEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        # The index and a few runs: there is a database for each run.
        self._engine = lru_cache(maxsize=4)(self._new_engine)
        self._tables: set[str] = set()
        super().__init__(str(Path(base_dir, "history", "runs")), inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Mapping[str, Any]) -> "PooledEventLog":
        return cls(config_value["base_dir"], inst_data)

    def has_table(self, table_name: str) -> bool:
        """Dagster asks at every event, and no table is ever dropped."""
        if table_name not in self._tables and super().has_table(table_name):
            self._tables.add(table_name)
        return table_name in self._tables

    def dispose(self) -> None:
        self._engine.cache_clear()
        super().dispose()

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock, self._engine(shard).begin() as connection:
            yield connection

    def _new_engine(self, shard: str) -> sqlalchemy.Engine:
        url = sqlalchemy.URL.create("sqlite", database=self.path_for_shard(shard))
        engine = sqlalchemy.create_engine(url, connect_args={"timeout": 60})
        sqlalchemy.event.listen(
            engine, "connect", lambda raw, _record: raw.execute("pragma synchronous = normal")
        )
        self._initdb(engine)
        return engine
