"""Runs per-group steps: hands each group to a worker once, and keeps what comes back."""

from collections.abc import Iterator, Sequence

from flickr_assets.orchestration.failures import Failure
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.group_work import GroupTask, Product, compute_group
from flickr_assets.orchestration.inputs import group_inputs
from flickr_assets.orchestration.recording import Event, Recorder
from flickr_assets.orchestration.workers import Workers
from flickr_assets.progress import progress
from flickr_assets.storage import derived
from flickr_assets.storage.steps import Step

NO_PHOTOS = "the group has no photos"

Products = dict[str, Product | Failure]


def run_groups(
    recorder: Recorder, workers: Workers, steps: list[Step], group_ids: Sequence[str] | None
) -> Iterator[Event]:
    state = recorder.state
    plans = {g: _plan(recorder, steps, g) for g in state.scopes(steps[0], group_ids) if g}
    busy = [group_id for group_id, plan in plans.items() if plan]
    unreadable: dict[str, Products] = {group_id: {} for group_id in busy}
    tasks = (_task(state, group_id, plans[group_id], unreadable[group_id]) for group_id in busy)
    with progress("Analysing groups", len(busy)) as advance:
        for index, future in workers.attempt(compute_group, tasks):
            group_id = busy[index]
            try:
                products = future.result()
            except Exception as error:
                products = {step.name: Failure.of(error) for step in plans[group_id]}
            yield from _keep_group(recorder, steps, group_id, products | unreadable[group_id])
            advance(1)
    for group_id, plan in plans.items():
        if not plan:
            yield from _keep_group(recorder, steps, group_id, {})


def _plan(recorder: Recorder, steps: list[Step], group_id: str) -> list[Step]:
    """The stale steps that can run, and all that follow them."""
    state = recorder.state
    plan: list[Step] = []
    for step in steps:
        coming = {table.name for planned in plan for table in planned.tables}
        stored = [table for table in step.all_inputs if table not in coming]
        if recorder.are_held_up(stored, group_id) or recorder.never_made(stored, group_id):
            continue
        if coming.intersection(step.all_inputs) or not state.is_fresh(step, group_id):
            plan.append(step)
    return plan if state.group_digests[group_id] else []


def _reason_to_skip(state: State, tables: Sequence[str], group_id: str) -> str | None:
    if not state.group_digests[group_id]:
        return NO_PHOTOS
    sources = (state.source(table, group_id) for table in tables)
    return next((r.reason for r in sources if r and r.group_id and r.reason), None)


def _task(state: State, group_id: str, plan: list[Step], unreadable: Products) -> GroupTask:
    """Gather the stored inputs. A step whose inputs cannot be read goes into `unreadable`."""
    task = GroupTask(group_id, state.settings, [], {}, set())
    coming: set[str] = set()
    for step in plan:
        try:
            task.inputs.update(group_inputs(state, step, group_id, {*coming, *task.inputs}))
            task.steps.append(step)
            stored = (table for table in step.inputs if table not in coming)
            task.skipped.update(t for t in stored if _reason_to_skip(state, [t], group_id))
        except Exception as error:
            unreadable[step.name] = Failure.of(error)
        coming.update(table.name for table in step.tables)
    return task


def _keep_group(
    recorder: Recorder, steps: list[Step], group_id: str, products: Products
) -> Iterator[Event]:
    state = recorder.state
    for step in steps:
        # A step that followed a stale one is still fresh if that made the same rows again.
        if not (yield from recorder.is_due(step, group_id)):
            continue
        reason = _reason_to_skip(state, step.inputs, group_id)
        changed = Failure("its files changed during the run. Run again.")
        product = Product(reason=reason) if reason else products.pop(step.name, changed)
        if isinstance(product, Failure):
            yield recorder.failed(step, group_id, product)
            continue
        try:
            event = _keep(recorder, step, group_id, product)
        except Exception as error:
            event = recorder.failed(step, group_id, Failure.of(error))
        yield event


def _keep(recorder: Recorder, step: Step, group_id: str, product: Product) -> Event:
    folder, result = recorder.state.folder, recorder.new_result(step, group_id)
    directory = derived.drafts_directory(folder, emptied=False)
    for table in step.tables:
        if table.name in product.tables:
            content, row_count = product.tables[table.name]
            (draft := directory / table.name).write_bytes(content)
            result.files[table.name] = derived.keep(folder, table, group_id, draft, row_count)
    return recorder.succeeded(result, product.seconds, product.reason, product.metadata)
