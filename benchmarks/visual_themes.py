"""What the visual relation does to themes, on the 25 landmarks of `div400` and their vectors.

Agreement: `import` and `run` with defaults, then the adjusted mutual information between photos'
strongest themes, at the stored K nearest the true one, and the data set's human-made clusters;
mean over landmarks. Defaults were chosen on every other landmark by name, from the first. The two
comparisons run only the steps up to the factorizations.

Cost: `fit_themes` for K = 2..20 with the relation against without, on each landmark, on all of them
as one group, and on parks whose photos are dealt those vectors, since parks have no pixels.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import sem
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.harness import COMMAND, real_data, report, timed
from benchmarks.parks import HELD_OUT, park_matrices, park_photos
from flickr_assets import fit_themes
from flickr_assets.analysis.themes.relations import owner_weights, scale_rows
from flickr_assets.analysis.visual.look_alikes import nearest_photos
from flickr_assets.analysis.visual.relation import fit_visual_relation
from flickr_assets.orchestration.engine import materialize
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.settings import Settings
from flickr_assets.storage.database import open_warehouse
from flickr_assets.storage.folder import DataFolder

COMPARISONS = {
    "the paper's logistic matrix": '[visual]\nrelation = "logistic"',
    "no visual relation": "[visual]\nweight = 0",
}


def read(folder, query):
    with open_warehouse(folder) as connection:
        return pl.DataFrame(connection.sql(query))


def agreements(folder, clusters):
    """One score for each landmark, in the order of their names."""
    themes = read(
        folder,
        "select group_id, k, photo_id as id, arg_max(theme, membership) as theme"
        " from theme_photos group by all",
    )
    scores = []
    for (name,), truth in clusters.sort("group").group_by("group", maintain_order=True):
        found, true_k = themes.filter(group_id=name), truth["cluster"].n_unique()
        k = min(found["k"].unique().sort(), key=lambda k: abs(k - true_k))
        both = truth.join(found.filter(k=k), on="id")
        scores.append(adjusted_mutual_info_score(both["cluster"], both["theme"]))
    return np.array(scores)


def dealt(photo_ids, features):
    """Simulated features for any number of photos: blends of two real vectors."""
    values, random = np.array(features["features"].to_list(), np.float32), np.random.default_rng(0)
    first, second = values[random.integers(len(values), size=(2, len(photo_ids)))]
    blends = pl.Series(0.7 * first + 0.3 * second).arr.to_list()
    return pl.DataFrame({"photo_id": photo_ids, "features": blends, "space": "simulated"})


def cost(what, groups):
    without = with_it = building = 0
    settings = Settings().relations
    for photos, features in groups:
        ids, plain = photos["photo_id"], park_matrices(photos, settings.owner_damping)

        def build(ids=ids, features=features):
            relation = fit_visual_relation(ids, features, Settings())
            return relation.rows(ids, features), relation.weight

        seconds, (rows, weight) = timed(build, 2)
        building += seconds
        weights = {name: getattr(settings.weights, name) for name in plain}
        seconds, sweep = timed(partial(fit_themes, plain, relation_weights=weights), 2)
        without += seconds
        both = plain | {"visual": scale_rows(rows, owner_weights(photos, settings))}
        weights["visual"] = weight
        with_it += timed(partial(fit_themes, both, sweep.ks, relation_weights=weights), 2)[0]
    report(f"sweep with the relation against without, {what}", with_it / without, "x", at_most=2)
    report(f"building the relation against the sweep without, {what}", building / without, "x")


def growth(features):
    times = []
    for count in (10_000, 100_000):
        ids = pl.Series(np.arange(count)).cast(pl.String)
        held = dealt(ids, features)
        relation = timed(lambda i=ids, h=held: fit_visual_relation(i, h, Settings()).rows(i, h))[0]
        times.append((relation, timed(lambda i=ids, h=held: nearest_photos(i, i, h, 6))[0]))
    for what, small, large in zip(("relation", "look-alikes"), *times, strict=True):
        report(f"{what} of 100,000 simulated photos", large, " s")
        report("that against 10,000", large / small, "x")


def main(folder):
    div400 = real_data("div400")
    clusters = pl.read_csv(div400 / "clusters.csv", infer_schema=False)
    for words in (["import", div400 / "photos.csv", "--vectors", div400 / "vectors.csv"], ["run"]):
        subprocess.run([COMMAND, *words, "--data", folder.root], check=True, capture_output=True)
    scores = agreements(folder, clusters)
    report("agreement with people", scores.mean(), at_least=0.28)
    report("on the landmarks used for tuning", scores[::2].mean())
    report("on the others", scores[1::2].mean())
    report("standard error of that", sem(scores[1::2]))
    for what, settings in COMPARISONS.items():
        folder.settings_file.write_text(settings)
        graph = load_graph(folder)
        names = [*graph.with_upstream(["factorizations"]), "warehouse"]
        list(materialize(folder, graph, [name for name in names if not graph.steps[name].is_pull]))
        report(f"with {what}", agreements(folder, clusters).mean())

    features = read(folder, "select * from visual_features")
    photos = read(
        folder,
        "select * from pool_photos join photos using (photo_id) left join"
        " (select photo_id, list(tag) as tags from photo_tags group by all) using (photo_id)"
        " order by photo_id",
    )
    cost("landmarks", [(group, features) for group in photos.partition_by("group_id")])
    cost("as one group", [(photos, features)])
    cost(
        "parks", [(park, dealt(park["photo_id"], features)) for park in map(park_photos, HELD_OUT)]
    )
    growth(features)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(DataFolder(Path(directory, "data")))
