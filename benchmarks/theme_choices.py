"""The evidence behind the defaults of themes: owner weighting, title words, the noise test.

On the parks, at K = 8: the share of themes in which one owner holds over half of the photos, and
stability, which is the adjusted Rand index with a fit under another seed and without a tenth of the
photos. On the Div400 landmarks, without pixels: adjusted mutual information with the data set's
clusters, at their number. The noise test runs as the steps run it, with K up to 12.
"""

import duckdb
import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from benchmarks.harness import real_data, report
from benchmarks.parks import HELD_OUT, TUNING, park_photos
from flickr_assets.settings import Settings
from flickr_assets.tags import tag_macros_sql
from tests.themes.helpers import noise, photos_of, run_steps, strongest

_LANDMARKS = """
select "group", cluster, id as photo_id, owner as user_id, title,
    try_cast(datetaken as timestamp) as taken_at, clean_tags(coalesce(tags, '')) as tags
from read_csv($folder || '/photos.csv', all_varchar = true) as photos
join read_csv($folder || '/clusters.csv', all_varchar = true) as clusters using ("group", id)
order by "group", photo_id
"""


def landmarks():
    with duckdb.connect() as connection:
        connection.execute(tag_macros_sql())
        rows = pl.DataFrame(connection.sql(_LANDMARKS, params={"folder": str(real_data("div400"))}))
    return pl.concat([photos_of([]), rows], how="diagonal").partition_by("group")


def themed(photos, k, seed=0, **relations):
    """The photos with their themes at K, or at the highest K that a small group supports."""
    themes = {"min_k": k if len(photos) > 500 else 2, "max_k": k}
    settings = Settings(seed=seed, relations=relations, themes=themes)
    frames = run_steps(photos, settings, last="factorizations")
    return photos.join(strongest(frames, frames["factorizations"]["k"].max()), on="photo_id")


def on_park(photos, **relations):
    found = themed(photos, 8, **relations)
    fewer = photos.sample(fraction=0.9, seed=1).sort("photo_id")
    both = found.join(themed(fewer, 8, seed=1, **relations), on="photo_id")
    top = found.group_by("theme").agg(share=pl.col("user_id").unique_counts().max() / pl.len())
    return (top["share"] > 0.5).mean(), adjusted_rand_score(both["theme"], both["theme_right"])


def on_landmark(photos, **relations):
    found = themed(photos, photos["cluster"].n_unique(), **relations)
    return adjusted_mutual_info_score(found["cluster"], found["theme"])


def share_with_structure(groups):
    settings = Settings(themes={"max_k": 12})
    found = [run_steps(photos, settings, last="modularity_curves") for photos in groups]
    return np.mean([frames["group_structure"]["has_structure"].item() for frames in found])


def shuffled(photos):
    columns = enumerate(("user_id", "tags", "uploaded_at"))
    return photos.with_columns(pl.col(name).shuffle(seed) for seed, name in columns)


def main():
    parks, sights = {name: park_photos(name) for name in (*TUNING, *HELD_OUT)}, landmarks()
    for choice, relations in {
        "defaults": {},
        "photos count alike": {"owner_damping": 0},
        "owners count alike": {"owner_damping": 1},
        "with title words": {"weights": {"title": 1}},
    }.items():
        found = {name: on_park(photos, **relations) for name, photos in parks.items()}
        held, stability = np.mean(list(found.values()), axis=0)
        target = None if relations else 0.7
        report(f"{choice}: themes held by one owner", held)
        report(f"{choice}: stability", stability, at_least=target)
        report(
            f"{choice}: stability, held out",
            np.mean([found[n][1] for n in HELD_OUT]),
            at_least=target,
        )
        report(f"{choice}: agreement", np.mean([on_landmark(each, **relations) for each in sights]))

    pooled = pl.concat(parks.values()).unique("photo_id", maintain_order=True)
    one_each = pooled.sample(fraction=1, shuffle=True, seed=0).unique(
        "user_id", maintain_order=True
    )

    def drawn(photos, *sizes):
        return [photos.sample(size, seed=seed).sort("photo_id") for seed, size in enumerate(sizes)]

    for kind, groups in {
        "parks": parks.values(),
        "landmarks": sights,
        "parks with owners, tags and times shuffled": map(shuffled, parks.values()),
        "simulated noise": [photos_of(noise(30 * (seed + 1), seed)) for seed in range(40)],
        "random groups of 100 photos": drawn(pooled, *[100] * 10),
        "random groups of Lin's sizes": drawn(pooled, 1000, 2000, 5000, 10_000),
        "random groups of 1,000, one photo an owner": drawn(one_each, *[1000] * 10),
    }.items():
        report(f"share with structure, {kind}", share_with_structure(groups))


if __name__ == "__main__":
    main()
