"""Commands beside one another, beside Dagster's UI, and beside a reader of the warehouse."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx

from flickr_assets.storage.database import open_warehouse
from tests.faults.helpers import contents
from tests.faults.processes import Command, succeed
from tests.helpers import COMMAND, free_port, query, write_csv
from tests.purge.helpers import traces

SCHEDULE = """{repositoryLocationName: "flickr_assets.definitions",
    repositoryName: "__repository__", scheduleName: "weekly_full_crawl"}"""


@contextmanager
def running_ui(folder):
    """Yields a function that asks the UI's GraphQL API, once that has loaded the definitions."""
    port = free_port()
    line = [COMMAND, "ui", "--port", str(port), "--data", folder.root]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def ask(text):
        url = f"http://127.0.0.1:{port}/graphql"
        reply = httpx.post(url, json={"query": text}, timeout=120, trust_env=False).json()
        assert "errors" not in reply, reply
        return reply["data"]

    with subprocess.Popen(line, start_new_session=True, **quiet) as ui:
        try:
            while ui.poll() is None:
                with suppress(httpx.TransportError):
                    if ask("{assetNodes {id}}")["assetNodes"]:
                        break
                time.sleep(0.3)
            yield ask
        finally:
            os.killpg(ui.pid, signal.SIGKILL)


def test_two_runs_at_once_give_the_clean_result_and_a_reader_keeps_its_view(stale, built):
    shutil.rmtree(stale.dagster_home)
    with open_warehouse(stale) as reader:
        runs = [Command(stale, "run") for _ in range(2)]
        assert [run.wait().code for run in runs] == [0, 0]
        assert reader.execute("select count(*) from photos").fetchall() == [(24,)]
        assert contents(stale) == contents(built)


def test_a_run_an_import_and_a_purge_at_once_beside_the_ui(stale, tmp_path):
    more = write_csv(tmp_path / "more.csv", [{"id": 7_100_003}, {"id": 7_300_000}])
    with running_ui(stale) as ask:
        ask(f"mutation {{startSchedule(scheduleSelector: {SCHEDULE}) {{__typename}}}}")
        lines = (["run"], ["purge", "--photo", "7100003"], ["import", more])
        for ended in [each.wait() for each in [Command(stale, *line) for line in lines]]:
            assert ended.code == 0, ended.output
        succeed(stale, "run")
        shown = ask(f"""{{
            scheduleOrError(scheduleSelector: {SCHEDULE}) {{
                ... on Schedule {{scheduleState {{status}}}}
            }}
            assetNodeOrError(assetKey: {{path: ["themes"]}}) {{
                ... on AssetNode {{partitionStats {{numMaterialized}}}}
            }}
        }}""")
    assert shown["scheduleOrError"]["scheduleState"]["status"] == "RUNNING"
    assert shown["assetNodeOrError"]["partitionStats"]["numMaterialized"] == 3
    assert query(stale, "select count(*) from photos") == [(48,)]
    assert traces(stale.root, "7100003") == {}
