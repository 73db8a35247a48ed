"""The tables of tag prediction."""

from flickr_assets.storage.glossary import GROUP_ID, PHOTO_ID
from flickr_assets.storage.tables import Column, Table

_SIGNALS = (
    "group_photos.tags",
    "group_photos.user_id",
    "group_photos.title",
    "group_photos.uploaded_at",
    "visual_features.features",
)

TAG_PREDICTION_METRICS = Table(
    "tag_prediction_metrics",
    "One row per group, split, training share and method: how well the method predicts the tags "
    "of photos that it has not seen (Lin et al., section 6.3).",
    (
        GROUP_ID,
        Column(
            "split",
            "VARCHAR",
            "What is held out: `random` photos, as in the paper; whole `owner_days`, so that no "
            "upload batch is on both sides; or whole `owners`.",
        ),
        Column(
            "train_share",
            "DOUBLE",
            "The share of the photos, owner-days or owners used for training: 0.7 or 0.9.",
        ),
        Column(
            "method",
            "VARCHAR",
            "`Tags`: by frequency; `RSC`: by folding into themes; `Features`: from look-alikes; "
            "`F/T`: themes of pixels and tags alone; `Ranker`: what `suggest-tags` uses. "
            "`Features` and `F/T` need visual features.",
        ),
        Column("s_at_10", "DOUBLE", "The share of photos with a correct tag in the top ten."),
        Column("p_at_10", "DOUBLE", "The mean share of the top ten that is correct."),
        Column("mrr", "DOUBLE", "The mean of 1 / rank of the first correct tag; 0 past rank ten."),
        Column(
            "ndcg",
            "DOUBLE",
            "Mean discounted gain of the top ten, over the ideal for the photo's number of tags.",
        ),
        Column("test_photo_count", "INTEGER", "Held-out photos scored, summed over the draws."),
    ),
    key=("group_id", "split", "train_share", "method"),
    sources=_SIGNALS,
)

TAG_RANKER_WEIGHTS = Table(
    "tag_ranker_weights",
    "One row per group, model and signal: the fitted weights behind `suggest-tags`.",
    (
        GROUP_ID,
        Column(
            "model",
            "VARCHAR",
            "`likeness` weighs an owner's other photos; `known_owner` and `new_owner` score a "
            "candidate tag.",
        ),
        Column("signal", "VARCHAR", "A piece of evidence, such as `in_title`."),
        Column("weight", "DOUBLE", "What one unit of the signal adds to the log odds."),
    ),
    key=("group_id", "model", "signal"),
    sources=_SIGNALS,
)

TAG_RANKER_PHOTOS = Table(
    "tag_ranker_photos",
    "One row per group and tagged photo that `suggest-tags` draws on.",
    (
        GROUP_ID,
        PHOTO_ID,
        Column("theme", "INTEGER", "The photo's strongest theme at the group's best K, if any."),
    ),
    key=("group_id", "photo_id"),
    sources=("group_photos.photo_id",),
)
