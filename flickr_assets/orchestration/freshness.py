"""Which results are stale. A result is current while its inputs, settings and code are unchanged.

Inputs are compared by content, so a step that makes the same rows again leaves the rest fresh.
"""

import json
from collections.abc import Sequence
from functools import reduce
from operator import getitem
from pkgutil import resolve_name

from flickr_assets.orchestration.code_version import code_version
from flickr_assets.orchestration.graph import Graph, load_graph
from flickr_assets.sql.files import warehouse_macros
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.ledger import Ledger, Result, Versions
from flickr_assets.storage.steps import WAREHOUSE, Step

# Per-group steps take their rows of this table, and its rows' digests say which groups changed.
GROUP_PHOTOS = "group_photos"


class State:
    """A data folder at one moment: its graph, its settings and its results."""

    def __init__(self, folder: DataFolder, graph: Graph | None = None) -> None:
        self.folder = folder
        self.settings = folder.settings()
        self.graph = graph or load_graph(folder)
        self.ledger = Ledger(folder)
        self._setting_values = self.settings.model_dump(mode="json")
        self._step_versions: dict[str, tuple[str, str]] = {}

    @property
    def group_digests(self) -> dict[str, str]:
        """Every group that is a partition, the largest first."""
        result = self.ledger.get(GROUP_PHOTOS)
        return result.group_digests if result else {}

    def scopes(self, step: Step, group_ids: Sequence[str] | None = None) -> list[str | None]:
        """The groups that a step has a result for, or None alone for a step over all groups."""
        if not step.is_per_group:
            return [None]
        chosen = self.group_digests if group_ids is None else set(group_ids)
        return [group_id for group_id in self.group_digests if group_id in chosen]

    def source(self, table: str, group_id: str | None) -> Result | None:
        """The result that holds a table's rows, or one group's."""
        maker = self.graph.makers[table]
        return self.ledger.get(maker.name, group_id if maker.is_per_group else None)

    def versions(self, step: Step, group_id: str | None) -> Versions:
        if step.name not in self._step_versions:
            values = {n: reduce(getitem, n.split("."), self._setting_values) for n in step.settings}
            self._step_versions[step.name] = code_version(step), json.dumps(values, sort_keys=True)
        if step.name == WAREHOUSE:
            inputs = self._warehouse_inputs()
        else:
            inputs = [self._table_version(table, group_id) for table in step.all_inputs]
        if step.probe:
            inputs.append(resolve_name(step.probe)(self.folder))
        return Versions(text_digest(inputs), *self._step_versions[step.name])

    def is_fresh(self, step: Step, group_id: str | None) -> bool:
        result = self.ledger.get(step.name, group_id)
        if result is None or result.error or result.versions != self.versions(step, group_id):
            return False
        files = result.files.values()
        if step.name == WAREHOUSE and self.folder.warehouse.resolve() not in (
            self.folder.root / file.path for file in files
        ):
            return False
        return all(file.is_intact(self.folder) for file in files)

    def stale_steps(self, group_ids: Sequence[str] | None = None) -> list[str]:
        """The steps that have work to do, and all that follow them. Pulls are never stale."""
        stale: list[str] = []
        for step in self.graph.steps.values():
            if step.is_pull or step.name in stale:
                continue
            if not all(self.is_fresh(step, scope) for scope in self.scopes(step, group_ids)):
                stale = self.graph.with_downstream([*stale, step.name])
        return [name for name in stale if not self.graph.steps[name].is_pull]

    def warnings(self, result: Result) -> list[str]:
        """What the checks that do not block a result found in it."""
        step = self.graph.steps.get(result.asset)
        return [
            f"Warning: {result.place}: {check.description} {result.offences[check.name]}"
            for check in (step.checks if step else ())
            if not check.is_blocking and result.offences.get(check.name)
        ]

    def _table_version(self, table: str, group_id: str | None) -> object:
        maker = self.graph.makers[table]
        if group_id is not None and not maker.is_per_group:
            return self.group_digests.get(group_id)
        results = [self.source(table, group_id)] if group_id else self.ledger.results(maker.name)
        return [
            (
                result.group_id,
                result.files[table].digest if table in result.files else result.reason,
            )
            for result in results
            if result
        ]

    def _warehouse_inputs(self) -> list[object]:
        results = [
            (result.asset, result.group_id, result.data_version, result.versions, result.error)
            for result in self.ledger.results()
            if result.asset != WAREHOUSE
        ]
        return [results, list(self.graph.steps.values()), warehouse_macros()]
