"""Whether themes can be trusted: each one's stability, and the whole against shuffled copies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from flickr_assets.algorithms.matching import match
from flickr_assets.analysis.themes.blocks import cross_count, jaccard
from flickr_assets.analysis.themes.problem import Problem
from flickr_assets.settings import Settings

_MOST_PHOTOS = 50_000
_STRUCTURE_PHOTOS = 3_000
_MOST_SHUFFLES = 8
# Photos drawn at random from many groups lead their shuffled copies too, and by more the more of
# them there are. These leads lie above theirs: for the fewest photos, and for `_STRUCTURE_PHOTOS`.
_LEAST_LEADS = (1.12, 1.24)
# Copies of n photos differ by about 0.4 / √n, and in bursty groups by up to 1.4 / √n. A lead that
# is larger by this much over √n needs no more copies.
_PLAIN_MARGIN = 4.0


@dataclass(frozen=True)
class Structure:
    k: int
    has_structure: bool
    photo_count: int
    modularity: float
    shuffled_modularity: float
    shuffle_count: int


def stability(problem: Problem, themes: np.ndarray, k: int, settings: Settings) -> np.ndarray:
    """Each theme's mean Jaccard index with its partner in refits; NaN if none had its photos."""
    random = np.random.default_rng([settings.seed, 1])
    totals, counts = np.zeros(k), np.zeros(k)
    for _ in range(settings.themes.stability_refits):
        rows = _sample(len(problem), min(len(problem) * 9 // 10, _MOST_PHOTOS), random)
        fit = problem.take(rows).refit(k, int(random.integers(2**32)), settings.themes)
        shared = cross_count(fit.memberships.argmax(axis=1), themes[rows], (k, k))
        likeness = jaccard(shared)
        partners = match(likeness)
        totals += np.where(partners >= 0, likeness[partners, np.arange(k)], 0)
        counts += shared.any(axis=0)
    return np.divide(totals, counts, out=np.full(k, np.nan), where=counts > 0)


def structure(problem: Problem, k: int, fitted: float, settings: Settings) -> Structure | None:
    """Compare the `fitted` modularity with shuffled copies', fitting no more than the answer needs.

    Structure is a clear lead over the copies, which their own spread makes improbable. A
    single relation has nothing to be shuffled against, and so gets no answer.
    """
    random = np.random.default_rng([settings.seed, 2])
    # Too thin a sample of any group is a random group, since no two of its photos are related.
    size = min(max(len(problem) // 10, _STRUCTURE_PHOTOS), _MOST_PHOTOS)
    sample = problem.take(_sample(len(problem), size, random))
    if len(sample.matrices) < 2:
        return None

    def modularity(of: Problem) -> float:
        return of.refit(k, settings.seed, settings.themes).modularity

    real, has_structure = fitted if len(sample) == len(problem) else modularity(sample), False
    least_lead = float(np.interp(len(sample), (0, _STRUCTURE_PHOTOS), _LEAST_LEADS))
    copies: list[float] = []
    while len(copies) < _MOST_SHUFFLES and not has_structure:
        copies.append(modularity(sample.shuffled(random)))
        if real <= least_lead * np.mean(copies) + 1e-4:
            break
        is_plain = real > (least_lead + _PLAIN_MARGIN / len(sample) ** 0.5) * max(*copies, 0.1)
        has_structure = is_plain or (len(copies) >= 3 and _chance(real, np.array(copies)) < 0.01)
    return Structure(k, has_structure, len(sample), real, float(np.mean(copies)), len(copies))


def _chance(real: float, copies: np.ndarray) -> float:
    """The chance that one more copy would reach `real`, by Student's prediction interval."""
    spread = max(copies.std(ddof=1), 1e-4) * np.sqrt(1 + 1 / len(copies))
    return float(stdtr(len(copies) - 1, (copies.mean() - real) / spread))


def _sample(count: int, size: int, random: np.random.Generator) -> np.ndarray:
    return np.sort(random.choice(count, min(size, count), replace=False))
