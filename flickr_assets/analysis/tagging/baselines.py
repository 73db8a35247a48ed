"""The four methods of Lin et al., section 6.3. Each gives photos × 10 tags, with -1 for none."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.em import fold_in
from flickr_assets.algorithms.metrics import DEPTH
from flickr_assets.algorithms.ranking import top_columns
from flickr_assets.analysis.tagging.photos import Catalogue, Photos, tag_columns
from flickr_assets.analysis.themes.problem import Problem
from flickr_assets.analysis.themes.relations import build_relations
from flickr_assets.analysis.visual.relation import fit_visual_relation
from flickr_assets.settings import Settings

_TAGS_A_THEME = 100


def by_frequency(known: Photos, photos: Photos) -> np.ndarray:
    """Tags: the same most frequent tags for every photo."""
    counts = sparse.csr_array(known.tags.sum(axis=0)[None])
    return top_columns(counts, DEPTH).repeat(len(photos), axis=0)


def by_look_alikes(known: Photos, looks: sparse.csr_array) -> np.ndarray:
    """Features: the tags of the photos that look most alike, the nearest counting most."""
    return top_columns(looks.power(4) @ known.tags, DEPTH)


@dataclass(frozen=True)
class ByThemes:
    tags: dict[str, np.ndarray]
    """By method, for the methods that the relations allow."""
    strongest: np.ndarray
    """Each training photo's strongest theme in RSC, or -1."""


def by_themes(
    train: pl.DataFrame, test: pl.DataFrame, catalogue: Catalogue, settings: Settings
) -> ByThemes:
    """RSC, from all relations, and F/T, from pixels and tags: fit, then fold the test photos in."""
    relations = build_relations(train, settings.relations)
    matrices = {name: matrix.values for name, matrix in relations.matrices.items()}
    unseen = relations.rows_for(test.with_columns(pl.col("tags").list.head(0)))
    if visual := fit_visual_relation(train["photo_id"], catalogue.features, settings):
        matrices["visual"] = visual.rows(train["photo_id"], catalogue.features)
        unseen["visual"] = visual.rows(test["photo_id"], catalogue.features)

    tags, strongest = {}, np.full(len(train), -1)
    for method, names in {"RSC": list(matrices), "F/T": ["tag", "visual"]}.items():
        if not {"tag"} < set(names) <= set(matrices):
            continue
        chosen = {name: matrices[name] for name in names}
        # Every photo and every relation counts alike, as in the paper.
        problem = Problem(chosen, np.ones(len(train)), dict.fromkeys(names, 1.0))
        k = min(settings.tagging.k, max(problem.distinct_rows(names) // 2, 1))
        sweep = problem.fit([k], settings.seed, settings.themes)
        fit, z = sweep[k], sweep[k].z
        given = {name: unseen[name] for name in names if name != "tag"}
        themes = fold_in(z, given, relation_weights=sweep.scales, weights=fit.weights)
        # A tag outside every theme's first hundred cannot reach a mixture's first ten in practice.
        likely = np.unique(np.argsort(-z["tag"], axis=1)[:, :_TAGS_A_THEME])
        best = top_columns(sparse.csr_array(themes @ z["tag"][:, likely]), DEPTH)
        columns = tag_columns(relations.matrices["tag"].columns[likely], catalogue.spellings)
        tags[method] = np.append(columns, -1)[best]
        if method == "RSC":
            strongest = fit.memberships.argmax(axis=1)
    return ByThemes(tags, strongest)
