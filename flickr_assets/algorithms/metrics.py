"""The four measures of a ranked list of tags (Lin et al., section 6.3)."""

import numpy as np

DEPTH = 10
_DISCOUNTS = 1 / np.log2(np.arange(2, DEPTH + 2))


def ideal_gain(relevant_counts: np.ndarray) -> np.ndarray:
    """The discounted gain of a perfect top ten, for photos with these numbers of tags (≥ 1)."""
    return np.cumsum(_DISCOUNTS)[np.minimum(relevant_counts, DEPTH) - 1]


def ranking_metrics(hits: np.ndarray, relevant_counts: np.ndarray) -> dict[str, np.ndarray]:
    """Each photo's S@10, P@10, reciprocal rank and NDCG.

    `hits` is photos × 10, true where the tag at that rank is correct. `relevant_counts` includes
    the tags that no method could have known.
    """
    found = hits.any(axis=1)
    return {
        "s_at_10": found.astype(float),
        "p_at_10": hits.mean(axis=1),
        "mrr": found / (hits.argmax(axis=1) + 1),
        # Summed in the ideal's order, so that a perfect list scores exactly 1.
        "ndcg": np.cumsum(hits * _DISCOUNTS, axis=1)[:, -1] / ideal_gain(relevant_counts),
    }
