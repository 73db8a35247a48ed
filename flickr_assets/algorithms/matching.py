"""Pairs the components of one fit with those of another, so that each keeps its identity."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching


def overlap(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """How alike each old row is to each new row, from 0 to 1 (the Bhattacharyya coefficient).

    Rows are distributions over the same columns. Mass that a row has elsewhere overlaps nothing.
    """
    return np.sqrt(old) @ np.sqrt(new).T


def match(similarity: np.ndarray, threshold: float = 0.0) -> np.ndarray:
    """For each column, the row paired with it, or -1.

    The pairing is one to one, has no pair under `threshold`, and has the greatest total of the
    similarities, which run from 0 to 1 and count to three decimals.
    """
    allowed = np.where(similarity >= threshold, similarity, 0.0)
    # This solver bids in steps of the least difference, so finer values would stall it. The one in
    # `scipy.optimize` takes longer to import than a small group takes to analyse.
    links = sparse.csr_array(np.rint(allowed * 1000) + 1)
    rows, columns = min_weight_full_bipartite_matching(links, maximize=True)
    partners = np.full(similarity.shape[1], -1)
    partners[columns] = np.where(allowed[rows, columns] > 0, rows, -1)
    return partners


def lasting_ids(
    old_ids: np.ndarray, similarity: np.ndarray, threshold: float, first_unused: int
) -> np.ndarray:
    """An id for each new component: its old partner's, or else one never used before.

    `similarity` is old × new. Old ids that are missing from the result have vanished.
    """
    partners = match(similarity, threshold)
    ids = first_unused + np.cumsum(partners < 0) - 1
    ids[partners >= 0] = old_ids[partners[partners >= 0]]
    return ids
