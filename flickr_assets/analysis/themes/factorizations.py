"""The step `factorizations`: fits each K, and keeps the part of the factors that says something."""

import numpy as np
import polars as pl

from flickr_assets.analysis.themes.blocks import Blocks, cells, top_of_rows
from flickr_assets.analysis.themes.fit_tables import THEME_FEATURES
from flickr_assets.analysis.themes.problem import Problem, stored_labels, stored_photo_ids
from flickr_assets.errors import Skipped
from flickr_assets.settings.themes import ThemeSettings
from flickr_assets.storage.steps import Group, Metadata, Outcome, Plot

_LEAST_MEMBERSHIP = 0.25
_FEATURES_KEPT = 20


def factorizations(group: Group) -> Outcome:
    problem, settings = Problem.read(group), group.settings.themes
    ks = _supported_ks(problem, settings)
    sweep = problem.fit(ks, group.settings.seed, settings)
    best = sweep.best_k

    weights, photos = Blocks(), Blocks()
    features = {name: Blocks() for name in THEME_FEATURES if name in problem.matrices}
    strongest, memberships = [], []
    for k in ks:
        fit = sweep[k]
        weights.add(k, theme=np.arange(k), weight=fit.weights)
        shares = fit.memberships.astype(np.float32, copy=False)
        strongest.append(shares.argmax(axis=1).astype(np.int16))
        memberships.append(shares[np.arange(len(shares)), strongest[-1]])
        rows, themes = cells(shares >= np.minimum(memberships[-1], _LEAST_MEMBERSHIP)[:, None])
        photos.add(
            k,
            theme=themes.astype(np.int32),
            photo_id=rows.astype(np.uint32),
            membership=shares[rows, themes],
            is_strongest=themes == strongest[-1][rows],
        )
        z = fit.z
        for name, blocks in features.items():
            label = THEME_FEATURES[name].key[-1]
            blocks.add(k, **_features(label, z[name], fit.weights, k == best))

    scores = {
        name: [getattr(sweep[k], name) for k in ks]
        for name in ("objective", "iterations", "converged", "relational_modularity", "modularity")
    }
    metadata: Metadata = {
        "K": f"{ks[0]} to {ks[-1]}",
        "objective at the best K": float(sweep[best].objective),
        "objective by K": Plot(ks, [float(value) for value in scores["objective"]]),
        "iterations": int(sum(scores["iterations"])),
        "fits converged": f"{sum(scores['converged'])} of {len(ks)}",
    }
    # The factors of a large group take as much memory as the tables that are about to be built.
    del sweep, fit, shares, z, problem

    fits = pl.DataFrame({"k": ks, **scores})
    frames = {
        "factorizations": fits.select("k", "objective", "iterations", "converged"),
        "theme_fits": fits.select("k", "relational_modularity", "modularity").with_columns(
            strongest=pl.Series(np.stack(strongest)).arr.to_list(),
            memberships=pl.Series(np.stack(memberships)).arr.to_list(),
        ),
        "theme_weights": weights.frame(),
        "theme_photos": photos.frame(photo_id=stored_photo_ids(group)),
    }
    for name, blocks in features.items():
        table = THEME_FEATURES[name]
        label = table.key[-1]
        frames[table.name] = blocks.frame(**{label: stored_labels(group, name, label)})
    return Outcome(frames, metadata)


def _supported_ks(problem: Problem, settings: ThemeSettings) -> list[int]:
    others = [name for name in problem.matrices if name != "user"]
    if not others:
        raise Skipped("it has no relation but owner: no tags, dates or pixels")
    distinct = problem.distinct_rows(list(problem.matrices))
    if distinct < settings.min_k or problem.distinct_rows(others) == 1:
        raise Skipped(f"its photos are too few or too much alike to make {settings.min_k} themes")
    # Past one theme for every two photos, a fit only lists the photos.
    most = min(settings.max_k, distinct, max(len(problem) // 2, settings.min_k))
    return list(range(settings.min_k, most + 1))


def _features(
    label: str, z: np.ndarray, weights: np.ndarray, is_best: bool
) -> dict[str, np.ndarray]:
    # What EM is driving to zero would otherwise fill the list of a theme with few features.
    themes, columns, _ = top_of_rows(np.ascontiguousarray(z, np.float32), _FEATURES_KEPT, 1e-4)
    if is_best:
        kept = np.zeros(z.shape, bool)
        kept[themes, columns] = kept[(z.T * weights).argmax(axis=1), np.arange(z.shape[1])] = True
        themes, columns = cells(kept)
    probabilities = z[themes, columns]
    totals = np.maximum(weights @ z, np.finfo(z.dtype).tiny)
    return {
        "theme": themes,
        label: columns,
        "probability": probabilities,
        "membership": np.minimum(probabilities * weights[themes] / totals[columns], 1),
    }
