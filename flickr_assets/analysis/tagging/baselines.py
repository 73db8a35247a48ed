"""The four methods of Lin et al., section 6.3. Each gives photos × 10 tags, with -1 for none."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.em import fold_in, run_em
from flickr_assets.algorithms.metrics import DEPTH
from flickr_assets.algorithms.observations import Observations, pack
from flickr_assets.algorithms.ranking import top_columns
from flickr_assets.algorithms.themes import fit_themes
from flickr_assets.analysis.tagging.photos import Catalogue, Photos, tag_columns
from flickr_assets.analysis.themes.blocks import top_of_rows
from flickr_assets.analysis.themes.matrices import visual_matrix
from flickr_assets.analysis.themes.relations import build_relations
from flickr_assets.settings import Settings
from flickr_assets.storage.steps import Group

_TAGS_A_THEME = 40
_MOST_ITERATIONS = 100
_TOLERANCE = 1e-4
_FOLDING_ITERATIONS = 15


def by_frequency(known: Photos, photos: Photos) -> np.ndarray:
    """Tags: the same most frequent tags for every photo."""
    counts = sparse.csr_array(np.bincount(known.tags.indices, known.tags.data)[None])
    return top_columns(counts, DEPTH).repeat(len(photos), axis=0)


def by_look_alikes(known: Photos, looks: sparse.csr_array) -> np.ndarray:
    """Features: the tags of the photos that look most alike, the nearest counting most."""
    return top_columns(looks.power(4) @ known.tags, DEPTH)


def theme_methods(group: Group, frame: pl.DataFrame, catalogue: Catalogue) -> dict[str, "ByThemes"]:
    """RSC, from all relations, and F/T, from pixels and tags, as far as the photos allow."""
    settings = group.settings
    relations = build_relations(frame, settings.relations).matrices
    if "tag" not in relations:
        return {}
    matrices = {name: matrix.values for name, matrix in relations.items()}
    tags = tag_columns(relations["tag"].columns, catalogue.spellings)
    methods = {}
    if visual := visual_matrix(group):
        rows = tag_columns(frame["photo_id"], group["group_photos"]["photo_id"])
        matrices["visual"] = visual[0][rows]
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
        self._names, self._tags, self._settings = list(matrices), tags, settings
        # Side by side, since a call to SciPy costs more than a small group's arithmetic.
        self._whole = sparse.hstack(list(matrices.values()), format="csr", dtype=np.float64)
        widths = [matrix.shape[1] for matrix in matrices.values()]
        self._relations = np.repeat(np.arange(len(widths)), widths)
        self._is_tag = self._relations == self._names.index("tag")

    def start(self, rows: np.ndarray) -> np.ndarray:
        """All photos × K: these photos' themes, found as the group's own are, and noise."""
        seed, count = self._settings.seed, self._whole.shape[0]
        k = min(self._settings.tagging.k, max(count // 3, 1))
        memberships = (1 + np.random.default_rng(seed).random((count, k), np.float32)) / (50 * k)
        if len(rows) >= 2 * k and self._settings.themes.method == "stable":
            taken, columns = self._taken(rows)
            matrices = {name: taken[:, span] for name, span in self._spans(columns).items()}
            if matrices:
                # A K above the number of distinct photos is left out, and 1 never is.
                sweep = fit_themes(matrices, [1, k], seed)
                memberships[rows, : max(sweep)] += sweep[max(sweep)].memberships
        return memberships

    def predict(
        self, memberships: np.ndarray, training: np.ndarray, test: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The test photos' tags, and `memberships` as refitted to the training photos."""
        taken, columns = self._taken(training)
        spans = self._spans(columns)
        if "tag" not in spans:
            return np.full((len(test), DEPTH), -1), memberships
        relations = self._relations[columns]
        scales = 1 / np.bincount(relations, np.bincount(taken.indices, taken.data))[relations]
        taken.data *= scales.take(taken.indices)
        observations, start = _packed(taken, list(spans.values())), memberships[training]
        fit = run_em(
            observations,
            start,
            taken.T @ start,
            max_iterations=_MOST_ITERATIONS,
            tolerance=_TOLERANCE,
        )
        refitted = memberships.copy()
        refitted[training] = fit.memberships

        weights = observations.row_masses @ fit.memberships
        themes = np.tile(weights, (len(test), 1))
        if (is_given := ~self._is_tag[columns]).any():
            given = self._whole[test][:, columns[is_given]]
            given.data *= scales[is_given].take(given.indices)
            themes = fold_in(
                {"given": fit.profiles[is_given].T},
                {"given": given},
                weights=weights,
                iterations=_FOLDING_ITERATIONS,
            )
        z = np.ascontiguousarray(fit.profiles[spans["tag"]].T)
        # A tag far down in every theme cannot reach a mixture's first ten in practice.
        likely = np.unique(top_of_rows(z, _TAGS_A_THEME)[1])
        best = np.argsort(themes.astype(np.float32) @ -z[:, likely], axis=1)[:, :DEPTH]
        tags = self._tags[columns[spans["tag"]] - self._is_tag.argmax()]
        found = np.full((len(test), DEPTH), -1)
        found[:, : best.shape[1]] = tags[likely][best]
        return found, refitted

    def _taken(self, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """These photos' rows, in the columns that they use, and those columns."""
        matrix = self._whole[rows]
        is_used = np.bincount(matrix.indices) > 0
        places, columns = np.cumsum(is_used, dtype=np.int32) - 1, np.flatnonzero(is_used)
        parts = matrix.data, places.take(matrix.indices), matrix.indptr
        return sparse.csr_array(parts, (len(rows), len(columns))), columns

    def _spans(self, columns: np.ndarray) -> dict[str, slice]:
        """Where each relation lies among these columns, if it has any."""
        starts = np.searchsorted(self._relations[columns], np.arange(len(self._names) + 1))
        spans = zip(self._names, pairwise(starts.tolist()), strict=True)
        return {name: slice(start, stop) for name, (start, stop) in spans if start < stop}


def _packed(matrix: sparse.csr_array, spans: list[slice]) -> Observations:
    """What `pack` makes of these spans of columns as relations, each of which sums to 1."""
    whole, count = pack([matrix]), len(spans)
    starts = np.array([0, *(span.stop for span in spans)])
    return replace(whole, relation_starts=starts, baseline=whole.baseline + count * np.log(count))
