"""`search` as a whole command on the parks, beside a Python process that only imports DuckDB and
runs one query. The two take turns, and their shortest times are compared."""

import subprocess
import sys
import tempfile

from benchmarks.harness import COMMAND, real_data, report, run_measured
from flickr_assets.orchestration.engine import materialize
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.storage.folder import DataFolder

BARE = "import duckdb; duckdb.connect().execute('select 1').fetchall()"
QUERIES = ("bear", "New York sunset", "glaceir")


def build_warehouse(root):
    files = sorted(real_data("parks").glob("*.csv"))
    subprocess.run([COMMAND, "import", *files, "--data", root], check=True, capture_output=True)
    folder = DataFolder(root)
    graph = load_graph(folder)
    needed = [
        name for name in graph.with_upstream(["search_index"]) if not graph.steps[name].is_pull
    ]
    list(materialize(folder, graph, [*needed, "warehouse"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        build_warehouse(root)
        commands = [(sys.executable, "-c", BARE)]
        commands += [(COMMAND, "search", query, "--data", root) for query in QUERIES]
        turns = [[run_measured(*command)[0] for command in commands] for _ in range(7)]
    bare, *searches = map(min, zip(*turns, strict=True))
    for query, seconds in zip(QUERIES, searches, strict=True):
        report(
            f"search {query}: {seconds:.2f} s against {bare:.2f} s", seconds / bare, "x", at_most=3
        )
