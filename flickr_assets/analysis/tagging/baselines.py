"""The four methods of Lin et al., section 6.3. Each gives photos × 10 tags, with -1 for none."""

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.em import fold_in, run_em
from flickr_assets.algorithms.metrics import DEPTH
from flickr_assets.algorithms.observations import pack
from flickr_assets.algorithms.ranking import top_columns
from flickr_assets.algorithms.themes import fit_themes
from flickr_assets.analysis.tagging.photos import Catalogue, Photos, tag_columns
from flickr_assets.analysis.themes.relations import build_relations
from flickr_assets.analysis.visual.relation import fit_visual_relation
from flickr_assets.settings import Settings
from flickr_assets.storage.steps import Group

_TAGS_A_THEME = 40
_MOST_ITERATIONS = 100
_TOLERANCE = 1e-4
_FOLDING_ITERATIONS = 15


def by_frequency(known: Photos, photos: Photos) -> np.ndarray:
    """Tags: the same most frequent tags for every photo."""
    counts = sparse.csr_array(known.tags.sum(axis=0)[None])
    return top_columns(counts, DEPTH).repeat(len(photos), axis=0)


def by_look_alikes(known: Photos, looks: sparse.csr_array) -> np.ndarray:
    """Features: the tags of the photos that look most alike, the nearest counting most."""
    return top_columns(looks.power(4) @ known.tags, DEPTH)


def theme_methods(group: Group, frame: pl.DataFrame, catalogue: Catalogue) -> dict[str, "ByThemes"]:
    """RSC, from all relations, and F/T, from pixels and tags, as far as the photos allow."""
    settings, features = group.settings, group["visual_features"]
    relations = build_relations(frame, settings.relations).matrices
    if "tag" not in relations:
        return {}
    matrices = {name: matrix.values for name, matrix in relations.items()}
    tags = tag_columns(relations["tag"].columns, catalogue.spellings)
    methods = {}
    photo_ids = group["group_photos"]["photo_id"]
    if visual := fit_visual_relation(photo_ids, features, settings, group.shared):
        matrices["visual"] = visual.rows(frame["photo_id"], features)
        chosen = {name: matrices[name] for name in ("tag", "visual")}
        methods["F/T"] = ByThemes(chosen, tags, settings)
    if len(matrices) > 1:
        methods["RSC"] = ByThemes(matrices, tags, settings)
    return methods


class ByThemes:
    """Factorizes some of a group's photos, and folds others in.

    Every photo and every relation counts alike, as in the paper. Photos are given as rows of
    the matrices, and no fit sees a row, or a column, that its own photos do not have.
    """

    def __init__(
        self, matrices: dict[str, sparse.csr_array], tags: np.ndarray, settings: Settings
    ) -> None:
        self._matrices, self._tags, self._settings = matrices, tags, settings

    def start(self, rows: np.ndarray) -> np.ndarray:
        """All photos × K: these photos' themes, found as the group's own are, and noise."""
        seed, count = self._settings.seed, self._matrices["tag"].shape[0]
        k = min(self._settings.tagging.k, max(count // 3, 1))
        memberships = (1 + np.random.default_rng(seed).random((count, k), np.float32)) / (50 * k)
        if len(rows) >= 2 * k and self._settings.themes.method == "stable":
            matrices = {name: matrix for name, (matrix, _) in self._taken(rows).items()}
            if matrices:
                # A K above the number of distinct photos is left out, and 1 never is.
                sweep = fit_themes(matrices, [1, k], seed)
                memberships[rows, : max(sweep)] += sweep[max(sweep)].memberships
        return memberships

    def predict(
        self, memberships: np.ndarray, training: np.ndarray, test: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The test photos' tags, and `memberships` as refitted to the training photos."""
        taken = self._taken(training)
        if "tag" not in taken:
            return np.full((len(test), DEPTH), -1), memberships
        scales = {name: 1 / matrix.data.sum() for name, (matrix, _) in taken.items()}
        matrices = [matrix * scales[name] for name, (matrix, _) in taken.items()]
        observations, start = pack(matrices), memberships[training]
        fit = run_em(
            observations,
            start,
            np.concatenate([matrix.T @ start for matrix in matrices]),
            max_iterations=_MOST_ITERATIONS,
            tolerance=_TOLERANCE,
        )
        refitted = memberships.copy()
        refitted[training] = fit.memberships
        profiles = np.split(fit.profiles, observations.relation_starts[1:-1])
        z = {name: profile.T for name, profile in zip(taken, profiles, strict=True)}

        given = {name: self._matrices[name][test][:, taken[name][1]] for name in z if name != "tag"}
        weights = observations.row_masses @ fit.memberships
        themes = np.tile(weights, (len(test), 1))
        if given:
            themes = fold_in(
                z, given, relation_weights=scales, weights=weights, iterations=_FOLDING_ITERATIONS
            )
        # A tag far down in every theme cannot reach a mixture's first ten in practice.
        likely = np.unique(np.argsort(-z["tag"], axis=1, kind="stable")[:, :_TAGS_A_THEME])
        best = np.argsort(themes.astype(np.float32) @ -z["tag"][:, likely], axis=1)[:, :DEPTH]
        found = np.full((len(test), DEPTH), -1)
        found[:, : best.shape[1]] = self._tags[taken["tag"][1][likely]][best]
        return found, refitted

    def _taken(self, rows: np.ndarray) -> dict[str, tuple[sparse.csr_array, np.ndarray]]:
        """Each relation that these photos have: their rows, in the columns that they use."""
        taken = {}
        for name, whole in self._matrices.items():
            matrix = whole[rows]
            if matrix.nnz:
                is_used = np.bincount(matrix.indices) > 0
                places = np.cumsum(is_used, dtype=np.int32) - 1
                parts = matrix.data, places[matrix.indices], matrix.indptr
                taken[name] = sparse.csr_array(parts), np.flatnonzero(is_used)
        return taken
