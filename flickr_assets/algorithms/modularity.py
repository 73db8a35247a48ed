"""The number of themes that divides a group best, from its modularity curve."""

from collections.abc import Iterable

_NEAR_THE_TOP = 0.02
# A theme under this share of the average theme's weight is a few stray photos.
_SLIGHT = 0.25


def best_k(ks: Iterable[int], modularities: Iterable[float], least_weights: Iterable[float]) -> int:
    """The smallest K whose modularity is within 2% of the highest, unless the curve has a peak.

    On real groups the curve levels off, and the first K on the plateau is the one to take. But
    joining two of ten clear clusters costs only about 2%, so where the curve falls right after its
    highest point, and stays down, that point wins, unless its lightest theme is slight.
    """
    curve = dict(zip(ks, modularities, strict=True))
    top = max(curve.values())
    near = [k for k, value in curve.items() if value >= top - _NEAR_THE_TOP * abs(top)]
    last = max(near)
    is_peak = last < max(curve) and all(curve[k] < curve[last] for k in near if k < last)
    is_slight = dict(zip(curve, least_weights, strict=True))[last] * last < _SLIGHT
    return int(last if is_peak and not is_slight else min(near))
