"""The steps of tag prediction: scoring the methods, and fitting the ranker that users call."""

from flickr_assets.analysis.tagging import tables
from flickr_assets.storage.steps import Step

STEPS: tuple[Step, ...] = (
    Step(
        name="tag_prediction_metrics",
        description="Hides some photos' tags and scores each way of predicting them "
        "(Lin et al., section 6.3).",
        section="tag_prediction",
        function="flickr_assets.analysis.tagging.evaluation:score_methods",
        tables=(tables.TAG_PREDICTION_METRICS,),
        inputs=("group_photos",),
        optional_inputs=("visual_features",),
        settings=(
            "seed",
            "tagging",
            "relations",
            "themes.method",
            "visual.relation",
            "visual.weight",
        ),
        is_per_group=True,
    ),
    Step(
        name="tag_ranker",
        description="Learns, from all of a group's tagged photos, the ranker behind suggest-tags.",
        section="tag_prediction",
        function="flickr_assets.analysis.tagging.training:tag_ranker",
        tables=(tables.TAG_RANKER_WEIGHTS, tables.TAG_RANKER_PHOTOS),
        inputs=("group_photos",),
        optional_inputs=("visual_features", "theme_photos", "modularity_curves"),
        settings=("seed", "tagging.max_photos"),
        is_per_group=True,
    ),
)
