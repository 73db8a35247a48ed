"""The step `feature_matrices`: builds a group's matrices and stores them as tables."""

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.analysis.themes.relations import Relations, build_relations, owner_weights
from flickr_assets.analysis.themes.time_axis import slot_starts
from flickr_assets.analysis.visual.relation import fit_visual_relation
from flickr_assets.errors import Skipped
from flickr_assets.storage.steps import Group, Metadata, Outcome


def feature_matrices(group: Group) -> Outcome:
    photos = group["group_photos"]
    if photos.is_empty():
        raise Skipped("the group has no photos")
    settings, photo_ids = group.settings.relations, photos["photo_id"]
    relations = build_relations(photos, settings)
    matrices = {name: matrix.values for name, matrix in relations.matrices.items()}
    weights = {name: getattr(settings.weights, name) for name in matrices}
    if visual := visual_matrix(group):
        matrices["visual"], weights["visual"] = visual
    if not matrices:
        raise Skipped("its photos have no owners, tags, dates or pixels")
    matrices = dict(sorted(matrices.items()))

    has_data = np.any([np.diff(matrix.indptr) for matrix in matrices.values()], axis=0)
    labels = pl.DataFrame(
        {
            "photo_id": photo_ids,
            "row": np.cumsum(has_data, dtype=np.int32) - 1,
            "photo_weight": owner_weights(photos, settings).astype(np.float32),
        }
    )
    axis = relations.axis
    shapes = [
        {
            "relation": name,
            "weight": weights[name],
            "photo_count": int(np.count_nonzero(np.diff(matrix.indptr))),
            "column_count": matrix.shape[1],
            "entry_count": matrix.nnz,
            "clock": axis.clock if axis and name == "time" else None,
            "slot": axis.slot if axis and name == "time" else None,
        }
        for name, matrix in matrices.items()
    ]
    metadata: Metadata = {"photos": len(photos), "photos without data": int((~has_data).sum())}
    for shape in shapes:
        metadata[f"{shape['relation']} matrix"] = "{photo_count:,} × {column_count:,}".format(
            **shape
        )
    if axis and "time" in matrices:
        metadata["time axis"] = f"{axis.clock}, by {axis.slot}"
    frames = {
        "feature_matrices": pl.DataFrame(shapes),
        "feature_rows": pl.concat(_rows(*named, labels) for named in matrices.items()),
        "feature_columns": _columns(relations),
    }
    return Outcome(frames, metadata)


def visual_matrix(group: Group) -> tuple[sparse.csr_array, float] | None:
    """Every photo's visual row, and the weight. Two steps need them, so they are kept."""
    if "visual matrix" not in group.shared:
        photo_ids, features = group["group_photos"]["photo_id"], group["visual_features"]
        visual = fit_visual_relation(photo_ids, features, group.settings, group.shared)
        group.shared["visual matrix"] = visual and (visual.rows(photo_ids, features), visual.weight)
    return group.shared["visual matrix"]


def _rows(name: str, matrix: sparse.csr_array, labels: pl.DataFrame) -> pl.DataFrame:
    entries = matrix.tocoo()
    lists = (
        pl.DataFrame(
            {
                "place": pl.Series(entries.row).set_sorted(),
                "positions": entries.col.astype(np.int32),
                "entries": entries.data.astype(np.float32),
            }
        )
        .group_by("place", maintain_order=True)
        .agg("positions", "entries")
    )
    return labels[lists["place"]].hstack(lists.drop("place")).with_columns(relation=pl.lit(name))


def _columns(relations: Relations) -> pl.DataFrame:
    schema = {"relation": pl.String, "user_id": pl.String, "tag": pl.String}
    frames = [pl.DataFrame(schema=schema | {"starts_at": pl.Datetime("us")})]
    for name, label in (("user", "user_id"), ("tag", "tag"), ("time", "starts_at")):
        if name in relations.matrices:
            labels = relations.matrices[name].columns
            if name == "time" and (axis := relations.axis):
                labels = pl.Series(slot_starts(labels.to_numpy(), axis.slot))
            frames.append(pl.DataFrame({"relation": name, label: labels}))
    return pl.concat(frames, how="diagonal")
