"""Every step, in dependency order. Loading it needs no key, no data and no Dagster."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from flickr_assets.analysis.tagging import steps as tagging
from flickr_assets.analysis.themes import steps as themes
from flickr_assets.analysis.topics import steps as topics
from flickr_assets.analysis.visual import steps as visual
from flickr_assets.crawl import steps as crawl
from flickr_assets.images import steps as images
from flickr_assets.importers import steps as importers
from flickr_assets.orchestration.code_version import source_digest
from flickr_assets.orchestration.lineage_tables import WAREHOUSE_STEP
from flickr_assets.sql.files import sql_files
from flickr_assets.storage.files import replacing, text_digest
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import WAREHOUSE, Step

DECLARED_STEPS = (
    *importers.STEPS,
    *crawl.STEPS,
    *images.STEPS,
    *themes.STEPS,
    *visual.STEPS,
    *topics.STEPS,
    *tagging.STEPS,
    WAREHOUSE_STEP,
)


class Graph:
    def __init__(self, steps: Sequence[Step]) -> None:
        by_name = {step.name: step for step in steps}
        self.tables = {table.name: table for step in steps for table in step.tables}
        self.makers = {table.name: step for step in steps for table in step.tables}
        self.parents = {
            step.name: sorted({*step.after, *(self.makers[t].name for t in step.all_inputs)})
            for step in steps
        }
        self.parents[WAREHOUSE] = [
            step.name
            for step in steps
            if step.name != WAREHOUSE and not all(table.is_internal for table in step.tables)
        ]
        # Pulls come first, so that the crawl lock is free again while results are computed. Then
        # per-group steps stand together, so that a worker takes a group through all of them.
        stages: dict[str, int] = {}

        def place(name: str) -> int:
            if name not in stages:
                stage = max([0, *map(place, self.parents[name])])
                stage += stage % 2 != by_name[name].is_per_group
                stages[name] = -1 if by_name[name].is_pull else stage
            return stages[name]

        # In declared order, so that nothing else is held while a large group is factorized.
        for name in by_name:
            place(name)
        ordered = sorted(stages, key=lambda name: (name == WAREHOUSE, stages[name]))
        self.steps = {name: by_name[name] for name in ordered}

    def with_downstream(self, names: Iterable[str]) -> list[str]:
        found = set(names)
        for name in self.steps:
            if found.intersection(self.parents[name]) or (name == WAREHOUSE and found):
                found.add(name)
        return [name for name in self.steps if name in found]

    def with_upstream(self, names: Iterable[str]) -> list[str]:
        found = set(names)
        for name in reversed(self.steps):
            if name in found:
                found.update(self.parents[name])
        return [name for name in self.steps if name in found]


def load_graph(folder: DataFolder) -> Graph:
    """The graph, with the folder's own models. Analysing SQL is slow, so the folder caches it."""
    files = sql_files(folder)
    version = text_digest(files, DECLARED_STEPS, source_digest("flickr_assets.sql.models"))
    cache = folder.derived / f"graph-{version}.json"
    codec = TypeAdapter(list[Step])
    with suppress(OSError, ValidationError):
        return Graph(codec.validate_json(cache.read_bytes()))

    from flickr_assets.sql.models import ModelReader

    steps = ModelReader(files, DECLARED_STEPS).read()
    if folder.exists:
        with suppress(OSError):
            for outdated in folder.derived.glob("graph-*.json"):
                outdated.unlink()
            with replacing(cache, durable=False) as draft:
                draft.write_bytes(codec.dump_json(steps))
    return Graph(steps)
