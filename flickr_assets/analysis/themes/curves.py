"""The step `modularity_curves`: the best number of themes, and whether they are more than noise."""

from dataclasses import asdict

import polars as pl

from flickr_assets.algorithms.modularity import best_k
from flickr_assets.analysis.themes.problem import Problem
from flickr_assets.analysis.themes.trust import structure
from flickr_assets.storage.steps import Group, Metadata, Outcome, Plot


def modularity_curves(group: Group) -> Outcome:
    curve = group["theme_fits"].select("k", "relational_modularity", "modularity")
    ks, modularities = curve["k"].to_list(), curve["modularity"].to_list()
    lightest = group["theme_weights"].filter(pl.col("theme") == pl.col("k") - 1)["weight"]
    best = best_k(ks, modularities, lightest)
    at_best = modularities[ks.index(best)]
    frames = {"modularity_curves": curve.with_columns(is_best=pl.col("k") == best)}
    metadata: Metadata = {
        "best K": best,
        "modularity": at_best,
        "modularity by K": Plot(ks, modularities),
    }
    if found := structure(Problem.read(group), best, at_best, group.settings):
        frames["group_structure"] = pl.DataFrame([asdict(found)])
        metadata["has structure"] = found.has_structure
    return Outcome(frames, metadata)
