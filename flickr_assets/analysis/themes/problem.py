"""A group's stored matrices as the factorization sees them, with the samples that test a fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.themes import Factorization, Start, Sweep, fit_themes
from flickr_assets.analysis.themes.relations import scale_rows
from flickr_assets.settings.themes import ThemeSettings
from flickr_assets.storage.steps import Group


@dataclass(frozen=True)
class Problem:
    """Every photo here has data in at least one relation."""

    matrices: dict[str, sparse.csr_array]
    photo_weights: np.ndarray
    relation_weights: dict[str, float]

    @classmethod
    def read(cls, group: Group) -> "Problem":
        stored = group["feature_rows"]
        places = stored["row"].to_numpy()
        photo_weights = np.empty(places.max() + 1, np.float32)
        photo_weights[places] = stored["photo_weight"].to_numpy()
        matrices, weights = {}, {}
        row_lengths = stored["positions"].list.len().to_numpy()
        entries, positions = (
            stored[part].explode().to_numpy() for part in ("entries", "positions")
        )
        rows = values = slice(0, 0)
        # The rows of one relation follow those of the last, in the order of the relations' names.
        for shape in group["feature_matrices"].iter_rows(named=True):
            rows = slice(rows.stop, rows.stop + shape["photo_count"])
            values = slice(values.stop, values.stop + shape["entry_count"])
            lengths = np.zeros(len(photo_weights) + 1, np.int32)
            lengths[places[rows] + 1] = row_lengths[rows]
            parts = (entries[values], positions[values], lengths.cumsum(dtype=np.int32))
            size = (len(photo_weights), shape["column_count"])
            matrices[shape["relation"]] = sparse.csr_array(parts, size, copy=True)
            weights[shape["relation"]] = shape["weight"]
        return cls(matrices, photo_weights, weights)

    def __len__(self) -> int:
        return len(self.photo_weights)

    def weighted(self) -> dict[str, sparse.csr_array]:
        return {name: scale_rows(rows, self.photo_weights) for name, rows in self.matrices.items()}

    def fit(self, ks: Sequence[int], seed: int, settings: ThemeSettings) -> Sweep:
        weights = {name: self.relation_weights[name] for name in self.matrices}
        start: Start = "random" if settings.method == "paper" else "stable"
        return fit_themes(self.weighted(), ks, seed, relation_weights=weights, start=start)

    def refit(self, k: int, seed: int, settings: ThemeSettings) -> Factorization:
        """One K, or the nearest below: a sample can have fewer distinct photos than its group."""
        k = min(k, self.distinct_rows(list(self.matrices)))
        return self.fit([k], seed, settings)[k]

    def take(self, rows: np.ndarray) -> "Problem":
        """Only these photos, with the relations that they have data in."""
        taken = {name: matrix[rows] for name, matrix in self.matrices.items()}
        matrices = {name: matrix for name, matrix in taken.items() if matrix.nnz}
        return Problem(matrices, self.photo_weights[rows], self.relation_weights)

    def shuffled(self, random: np.random.Generator) -> "Problem":
        """Each relation's rows dealt out afresh. Owners stay, since the weights follow them."""
        matrices = dict(self.matrices)
        for name, matrix in matrices.items():
            if name != "user":
                order, filled = np.arange(len(self)), np.flatnonzero(np.diff(matrix.indptr))
                order[filled] = random.permutation(filled)
                matrices[name] = matrix[order]
        return replace(self, matrices=matrices)

    def distinct_rows(self, names: Sequence[str]) -> int:
        """How many photos these relations can tell apart."""
        random, prints = np.random.default_rng(0), np.zeros(len(self))
        for name in names:
            prints += self.matrices[name] @ random.random(self.matrices[name].shape[1])
        return len(np.unique(prints))


def stored_photo_ids(group: Group) -> pl.Series:
    """The ids of the rows of the group's matrices."""
    stored = group["feature_rows"]
    places = stored["row"].to_numpy()
    found = np.empty(places.max() + 1, np.uint32)
    found[places] = np.arange(len(places))
    return stored["photo_id"].gather(found)


def stored_labels(group: Group, relation: str, label: str) -> pl.Series:
    """The owners, tags or slots of a matrix's columns."""
    return group["feature_columns"].filter(pl.col("relation") == relation)[label]
