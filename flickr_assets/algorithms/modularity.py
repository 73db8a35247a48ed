"""How well a factorization divides a group, and the number of themes that does it best."""

from collections.abc import Iterable

# Modularity levels off rather than peaks on real groups: take the first K on the plateau.
_NEAR_THE_TOP = 0.02


def best_k(ks: Iterable[int], modularities: Iterable[float]) -> int:
    """The smallest K whose modularity is within 2% of the highest."""
    curve = dict(zip(ks, modularities, strict=True))
    top = max(curve.values())
    return int(min(k for k, value in curve.items() if value >= top - _NEAR_THE_TOP * abs(top)))
