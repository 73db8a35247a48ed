"""One run's work, in order: the pulls, then the steps, then the expiry of crawled pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flickr_assets.crawl.following import follow
from flickr_assets.orchestration.engine import materialize
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.instance import groups_by_partition_key, partition_key
from flickr_assets.orchestration.pulls import pull_all
from flickr_assets.orchestration.recording import Event
from flickr_assets.storage import pixels
from flickr_assets.storage.blocklist import is_purging
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.ledger import Ledger
from flickr_assets.storage.steps import WAREHOUSE, Pull


@dataclass(frozen=True)
class Selection:
    names: frozenset[str]
    groups: Sequence[str] | None = None
    """Partition keys, ids or URLs. None means every group."""
    is_full: bool = False
    max_calls: int | None = None


def resolve_or_follow(folder: DataFolder, keys: Sequence[str]) -> list[str]:
    """The groups behind partition keys or ids. Any other key is a group to follow from now on."""
    held = {result.group_id for result in Ledger(folder).results() if result.group_id}
    known = {partition_key(group_id): group_id for group_id in held} | groups_by_partition_key(
        folder
    )
    known |= {group_id: group_id for group_id in known.values()}
    new = [key for key in keys if key not in known]
    return [known[key] for key in keys if key in known] + (follow(folder, new) if new else [])


def run_selection(
    folder: DataFolder, graph: Graph, selection: Selection, run_id: str
) -> Iterator[Event]:
    group_ids = None if selection.groups is None else resolve_or_follow(folder, selection.groups)
    settings = folder.require().settings()
    names = set(selection.names)
    if pulls := [step for name, step in graph.steps.items() if step.is_pull and name in names]:
        pull = Pull(folder, settings, group_ids, selection.is_full, selection.max_calls)
        yield from pull_all(pull, pulls)
        # Pixels expire, so they are described now, whether or not a run follows.
        if WAREHOUSE not in names and any(pixels.PixelFolders(folder).crawled.glob("*")):
            names.update(graph.with_upstream(["visual_features"]))
    if pulls or is_purging(folder):
        from flickr_assets.orchestration.purging import finish_purges

        names -= yield from finish_purges(folder, graph, run_id, after_crawl=bool(pulls))
    if steps := [name for name in names if not graph.steps[name].is_pull]:
        yield from materialize(folder, graph, steps, group_ids, run_id)
    pixels.expire(folder, settings)
