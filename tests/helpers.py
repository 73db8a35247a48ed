"""What tests in several areas share."""

import csv
import socket
import subprocess
import sys
from pathlib import Path

from flickr_assets.storage.database import open_warehouse

COMMAND = str(Path(sys.executable).with_name("flickr-assets"))


def write_settings(folder, text):
    folder.settings_file.write_text(f"{text}\n[compute]\nworkers = 1\n")


def build(folder, only=None, *, may_fail=False):
    """Run the engine without Dagster: these steps and those before them, then the warehouse.

    Returns the events of what was computed or failed.
    """
    from flickr_assets.orchestration.engine import materialize
    from flickr_assets.orchestration.graph import load_graph

    graph = load_graph(folder)
    names = [*graph.with_upstream(only), "warehouse"] if only else graph.steps
    names = [name for name in names if not graph.steps[name].is_pull]
    events = [event for event in materialize(folder, graph, names) if not event.is_reused]
    failures = [f"{e.result.asset}: {e.result.error}\n{e.trace}" for e in events if e.result.error]
    assert may_fail or not failures, "\n".join(failures)
    return events


def query(folder, sql, *parameters):
    with open_warehouse(folder) as connection:
        return connection.execute(sql, parameters).fetchall()


def command(folder, *arguments, **options):
    """Run the real command on a folder, and return the finished process with its text output."""
    line = [COMMAND, *map(str, arguments), "--data", str(folder.root)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


def write_csv(path, rows):
    """Write dictionaries as a CSV file."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
