"""`flickr-assets ui`: Dagster's real web server and daemon, over a simulated Flickr."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from flickr_assets.errors import UserError
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.simulator import presets
from flickr_assets.simulator.server import serve
from tests.crawl.helpers import Rig
from tests.helpers import COMMAND, free_port, query

LOCATION = {
    "repositoryLocationName": "flickr_assets.definitions",
    "repositoryName": "__repository__",
}
LAUNCH = """mutation($selector: JobOrPipelineSelector!, $config: RunConfigData) {
    launchRun(executionParams: {selector: $selector, runConfigData: $config}) {__typename}
}"""
PREVIEW = """query($params: AssetBackfillPreviewParams!) {
    assetBackfillPreview(params: $params) {assetKey {path} partitions {partitionKeys}}
}"""
TURN_ON = "mutation($id: ScheduleSelector!) {startSchedule(scheduleSelector: $id) {__typename}}"
RELOAD = "mutation {reloadWorkspace {__typename}}"
RUNS = "{runsOrError {... on Runs {results {status tags {key value}}}}}"


def eventually(look, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(UserError, httpx.TransportError):
            if found := look():
                return found
        time.sleep(0.5)
    raise TimeoutError


class Ui:
    def __init__(self, rig, port):
        self.rig, self.url = rig, f"http://127.0.0.1:{port}"
        eventually(lambda: self.ask("{assetNodes {id}}")["assetNodes"])

    def ask(self, text, **variables):
        body = {"query": text, "variables": variables}
        return httpx.post(f"{self.url}/graphql", json=body, timeout=120).json()["data"]

    def finish_runs(self, tag=None):
        def finished():
            runs = self.ask(RUNS)["runsOrError"]["results"]
            assert "FAILURE" not in {run["status"] for run in runs}
            is_there = any(tag in (None, *(t["value"] for t in run["tags"])) for run in runs)
            return is_there and all(run["status"] == "SUCCESS" for run in runs)

        eventually(finished)

    def groups_with_curves(self):
        rows = query(self.rig.folder, "select distinct group_id from modularity_curves")
        return {group_id for (group_id,) in rows}


def materialize_one_group(ui, browser, group_id):
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(f"{ui.url}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        dialog = page.get_by_role("dialog").first
        dialog.get_by_text("Select a partition or create one").click()
        page.get_by_text(group_id, exact=True).first.click()
        dialog.get_by_text("Launch runs to").click()
        dialog.get_by_role("button", name="Launch").click()
        ui.finish_runs(group_id)


def assets_that_a_backfill_reaches(ui, group_ids):
    steps = load_graph(ui.rig.folder).steps.values()
    params = {"partitionNames": group_ids, "assetSelection": [{"path": [s.name]} for s in steps]}
    preview = ui.ask(PREVIEW, params=params)["assetBackfillPreview"]
    reached = {entry["assetKey"]["path"][0] for entry in preview if entry["partitions"]}
    return reached, {step.name for step in steps if step.is_per_group}


def test_groups_are_materialized_added_and_kept_fresh_from_the_ui(browser, tmp_path, monkeypatch):
    with serve(presets.tiny()) as flickr:
        monkeypatch.setenv("FLICKR_API_KEY", flickr.api_key)
        first, second, added = flickr.world.group_ids
        rig, port = Rig(flickr, tmp_path / "data", [first, second]), free_port()
        settings = rig.folder.settings_file.read_text() + "\n[compute]\nworkers = 1\n"
        rig.folder.settings_file.write_text(settings)
        with (tmp_path / "output").open("w") as output:
            line = [COMMAND, "ui", "--port", str(port), "--data", rig.folder.root]
            process = subprocess.Popen(line, stdout=output, stderr=output, start_new_session=True)
        try:
            ui = Ui(rig, port)
            materialize_one_group(ui, browser, first)
            assert ui.groups_with_curves() == {first}
            reached, per_group = assets_that_a_backfill_reaches(ui, [first, second])
            assert reached == per_group

            job = {**LOCATION, "jobName": "crawl"}
            ui.ask(LAUNCH, selector=job, config={"groups": [flickr.world.group_url(added)]})
            eventually(lambda: len(ui.ask(RUNS)["runsOrError"]["results"]) > 1)
            ui.finish_runs()

            (photo_id,) = flickr.world.add_photos(first)
            tick_soon(ui, settings)
            ui.finish_runs("daily_crawl")
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    assert ui.groups_with_curves() == {first, second, added}
    assert query(rig.folder, "from theme_photos where photo_id = ?", photo_id)
    assert rig.files_holding(flickr.api_key) == []
    assert flickr.api_key not in (tmp_path / "output").read_text()


def tick_soon(ui, settings):
    """Turn on the daily crawl, for the next minute that a reload leaves time for."""
    ui.ask(TURN_ON, id={**LOCATION, "scheduleName": "daily_crawl"})
    for margin in (15, 60, 180):
        due = (datetime.now(UTC) + timedelta(seconds=60 + margin)).replace(second=0, microsecond=0)
        ui.rig.folder.settings_file.write_text(f'{settings}[schedule]\ndaily_at = "{due:%H:%M}"\n')
        ui.ask(RELOAD)
        if datetime.now(UTC) < due - timedelta(seconds=5):
            return


def test_the_workspace_file_loads_the_definitions(folder):
    root = Path(__file__).parents[2]
    line = [sys.executable, "-m", "dagster", "definitions", "validate", "-w", "workspace.yaml"]
    environment = os.environ | {"FLICKR_ASSETS_DATA": str(folder.root)}
    checked = subprocess.run(line, cwd=root, env=environment, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
