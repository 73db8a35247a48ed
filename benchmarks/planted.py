"""Simulated data with known clusters: appendix B of Lin et al., and groups of any size."""

import numpy as np
from scipy import sparse

ENTITIES = 128
EDGES = ENTITIES // 2
NOISE_LEVELS = (0.1, 0.2, 0.3)
CLUSTER_COUNTS = range(2, 9)


def planted_network(cluster_count, p_out, seed):
    """Two relations, and each entity's cluster.

    A cluster can have fewer members than an entity has edges, so edges repeat and are counted.
    """
    random = np.random.default_rng([seed, cluster_count, round(p_out * 100)])
    clusters = np.arange(ENTITIES) * cluster_count // ENTITIES
    is_inside = clusters[:, None] == clusters
    inside = is_inside.sum(axis=1, keepdims=True)
    chances = np.where(is_inside, (1 - p_out) / inside, p_out / (ENTITIES - inside))
    relations = {name: sparse.csr_array(random.multinomial(EDGES, chances)) for name in "ab"}
    return relations, clusters


def simulated_group(photo_count, seed=0):
    """Owner, tag and time matrices with twelve themes. Owners and tags grow with the photos, and
    hardly two photos are alike, so that merging repeated rows saves nothing."""
    random = np.random.default_rng(seed)
    theme_count, tags_a_photo, slots = 12, 6, 240
    owner_count, tag_count = photo_count // 15, photo_count // 4

    def long_tailed(count, size):
        return (count ** random.random(size)).astype(np.int32) - 1

    def matrix(columns, count):
        starts = np.arange(photo_count + 1) * columns.shape[1]
        return sparse.csr_array(
            (np.ones(columns.size, np.float32), columns.ravel(), starts), (photo_count, count)
        )

    owners = (owner_count * random.random((photo_count, 1)) ** 3).astype(np.int32)
    is_usual = random.random(owners.shape) < 0.8
    themes = np.where(is_usual, owners, random.integers(theme_count, size=owners.shape))
    themes %= theme_count
    tags = long_tailed(tag_count, (photo_count, tags_a_photo))
    tags += (random.random(tags.shape) < 0.7) * themes * (tag_count // theme_count)
    times = themes * (slots // theme_count) + random.integers(60, size=owners.shape)
    return {
        "user": matrix(owners, owner_count),
        "tag": matrix(tags % tag_count, tag_count),
        "time": matrix((times + np.arange(5)) % slots, slots),
    }
