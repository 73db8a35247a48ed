"""Lin's equations 6 and 7 on dense arrays, written for clarity: the reference for the kernel."""

import numpy as np
from scipy import sparse


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def objective(relations, p, weights, zs):
    """J, where each relation's total is its weight."""
    total = 0.0
    for w, z in zip(map(dense, relations), zs, strict=True):
        predicted = w.sum() * (p * weights) @ z
        total += np.sum(w[w > 0] * np.log(w[w > 0] / predicted[w > 0])) - w.sum() + predicted.sum()
    return total


def update(relations, p, weights, zs):
    """The next P, Λ and Z."""
    by_photo, next_zs = np.zeros_like(p), []
    for w, z in zip(map(dense, relations), zs, strict=True):
        mu = np.einsum("ik,k,kj->ijk", p, weights, z)
        counts = w[..., None] * mu / np.maximum(mu.sum(axis=2, keepdims=True), 1e-300)
        by_photo += counts.sum(axis=1)
        next_zs.append(counts.sum(axis=0).T / counts.sum(axis=(0, 1))[:, None])
    return by_photo / by_photo.sum(axis=0), by_photo.sum(axis=0) / by_photo.sum(), next_zs


def random_relations(random, rows, shapes):
    """One matrix for each (columns, share filled), with long-tailed values and some empty rows."""
    relations = []
    for columns, share in shapes:
        values = random.lognormal(0, 1, (rows, columns)) * (random.random((rows, columns)) < share)
        values[random.random(rows) < 0.1] = 0
        values[0, 0] = 1
        relations.append(values if share > 0.5 else sparse.csr_array(values))
    return relations
