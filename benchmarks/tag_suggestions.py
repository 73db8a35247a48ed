"""NDCG@10 through `import`, the ranker's step and `suggest_tags`, beside tag frequency.

For each split and draw, 30% of each park's photos, owner-days or owners are kept out of a data
folder, and up to 1,000 of them are asked about without their tags. The splitting and scoring here
share no code with the product's. By default the folder holds the six held-out parks; with `all`,
it holds the 18.
"""

import sys
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import report
from benchmarks.parks import HELD_OUT, TUNING, park_photos
from benchmarks.tag_prediction import TARGETS
from flickr_assets import suggest_tags
from flickr_assets.importers.store import import_files
from flickr_assets.orchestration.engine import materialize
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.storage.folder import DataFolder

DRAWS = {"random": 1, "owner_days": 4, "owners": 4}
UNITS = {
    "random": ["photo_id"],
    "owner_days": ["user_id", pl.col("uploaded_at").dt.date()],
    "owners": ["user_id"],
}
GAINS = 1 / np.log2(np.arange(2, 12))


def split(photos, name, seed):
    units = photos.select(pl.struct(UNITS[name]).rank("dense") - 1).to_series().to_numpy()
    order = np.random.default_rng(seed).permutation(units.max() + 1)
    is_training = order[units] < 0.7 * len(order)
    test = photos.filter(~is_training).sample(fraction=1, shuffle=True, seed=seed).head(1000)
    return photos.filter(is_training), test


def ndcg(test, suggested):
    scores = []
    for photo_id, tags in test.select("photo_id", "tags").rows():
        hits = [tag in tags for tag in suggested(photo_id)]
        scores.append(GAINS[: len(hits)] @ hits / GAINS[: len(tags)].sum())
    return np.mean(scores)


def draw(parks, name, seed, root):
    """Each park's NDCG, and frequency's."""
    splits = {park: split(photos, name, seed) for park, photos in parks.items()}
    folder = DataFolder(root).create()
    columns = ("photo_id", "user_id", "title", "uploaded_at")
    pl.concat(
        known.select(*columns, pl.col("tags").list.join(" "), group_id=pl.lit(park))
        for park, (known, _) in splits.items()
    ).write_parquet(file := folder.root / "known.parquet")
    import_files(folder, [file])
    graph = load_graph(folder)
    steps = graph.with_upstream(["tag_ranker", "photos", "photo_tags", "groups"])
    list(
        materialize(folder, graph, [*(s for s in steps if not graph.steps[s].is_pull), "warehouse"])
    )
    for park, (known, test) in splits.items():
        found = suggest_tags(test.select(columns), park, data=root)
        lists = dict(found.group_by("photo_id").agg("tag").rows())
        frequent = known["tags"].explode().value_counts(sort=True)["tags"].head(10).to_list()
        yield ndcg(test, lists.get), ndcg(test, lambda _, tags=frequent: tags)


def main(names):
    parks = {name: park_photos(name).filter(pl.col("tags").list.len() > 0) for name in names}
    for name, count in DRAWS.items():
        scores = []
        for seed in range(count):
            with TemporaryDirectory() as root:
                scores += draw(parks, name, seed, root)
        ours, frequency = np.mean(scores, axis=0)
        what = f"{name}, {len(names)} parks ({ours:.3f} against {frequency:.3f})"
        report(what, ours / frequency, "×", at_least=TARGETS[name][1])


if __name__ == "__main__":
    main(TUNING + HELD_OUT if sys.argv[1:] == ["all"] else HELD_OUT)
