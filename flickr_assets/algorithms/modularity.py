"""The number of themes that divides a group best, from its modularity curve."""

from collections.abc import Iterable

_NEAR_THE_TOP = 0.02


def best_k(ks: Iterable[int], modularities: Iterable[float]) -> int:
    """The smallest K whose modularity is within 2% of the highest, unless the curve has a peak.

    On real groups the curve levels off, and the first K on the plateau is the one to take. But
    joining two of eight or more clear clusters costs under 2%, so where the curve falls right
    after its highest point, and stays down, that point wins.
    """
    curve = dict(zip(ks, modularities, strict=True))
    top = max(curve.values())
    near = [k for k, value in curve.items() if value >= top - _NEAR_THE_TOP * abs(top)]
    last = max(near)
    is_peak = last < max(curve) and all(curve[k] < curve[last] for k in near if k < last)
    return int(last if is_peak else min(near))
