"""The tables of the feature matrices, the factorizations and the modularity curves."""

from flickr_assets.storage.glossary import GROUP_ID, PHOTO_ID, TAG, THEME, USER_ID, K
from flickr_assets.storage.tables import Column, Table

RELATION = Column("relation", "VARCHAR", "One of user, tag, time, visual, place and title.")
IS_BEST = Column("is_best", "BOOLEAN", "Whether this is the group's best number of themes.")
_STARTS_AT = Column("starts_at", "TIMESTAMP", "When the time slot starts.")
_RELATIONAL_MODULARITY = Column(
    "relational_modularity",
    "DOUBLE",
    "Lin's relational modularity, corrected. It tends to rise with K.",
)
_MODULARITY = Column(
    "modularity",
    "DOUBLE",
    "Soft Newman modularity, summed over the relations with weights of at most 1. "
    "It sets the best K.",
)
_PHOTO_DATA = (
    *(f"group_photos.{name}" for name in ("user_id", "tags", "title", "latitude", "longitude")),
    *(f"group_photos.{clock}_at" for clock in ("uploaded", "added", "taken")),
    "visual_features.features",
)
MATRIX_DATA = ("feature_rows.positions", "feature_rows.entries", "feature_matrices.weight")

FEATURE_MATRICES = Table(
    "feature_matrices",
    "One row per group and relation that it has data for: the shape of that feature matrix.",
    (
        GROUP_ID,
        RELATION,
        Column("weight", "DOUBLE", "How much the relation counts in the factorization."),
        Column("photo_count", "INTEGER", "Photos that have data in this relation."),
        Column("column_count", "INTEGER", "Owners, tags, time slots or other features."),
        Column("entry_count", "BIGINT", "Entries that are not zero."),
        Column("clock", "VARCHAR", "For time, the date that was used: uploaded, added or taken."),
        Column("slot", "VARCHAR", "For time, the length of a slot, from hour to year."),
    ),
    key=("group_id", "relation"),
    sources=_PHOTO_DATA,
)
FEATURE_ROWS = Table(
    "feature_rows",
    "One row per group, relation and photo: that row of the sparse matrix, unless it is empty.",
    (
        GROUP_ID,
        RELATION,
        PHOTO_ID,
        Column("row", "INTEGER", "The photo's place among those that have data in any relation."),
        Column("photo_weight", "FLOAT", "The owner weighting, which multiplies the row's entries."),
        Column("positions", "INTEGER[]", "The columns in which the row is not zero."),
        Column("entries", "FLOAT[]", "The row's values in those columns."),
    ),
    sources=_PHOTO_DATA,
    is_internal=True,
)
FEATURE_COLUMNS = Table(
    "feature_columns",
    "One row per group and column of its user, tag and time matrices, in the matrices' order.",
    (GROUP_ID, RELATION, USER_ID, TAG, _STARTS_AT),
    sources=_PHOTO_DATA,
    is_internal=True,
)

FACTORIZATIONS = Table(
    "factorizations",
    "One row per group and K that it can support: how the joint factorization ended.",
    (
        GROUP_ID,
        K,
        Column(
            "objective", "DOUBLE", "J, the weighted sum of the relations' KL divergences, in nats."
        ),
        Column("iterations", "INTEGER", "EM iterations that were run."),
        Column("converged", "BOOLEAN", "Whether J settled before the limit on iterations."),
    ),
    key=("group_id", "k"),
    sources=MATRIX_DATA,
)
THEME_FITS = Table(
    "theme_fits",
    "One row per group and K: what later steps need of the fit, in the matrices' row order.",
    (
        GROUP_ID,
        K,
        _RELATIONAL_MODULARITY,
        _MODULARITY,
        Column("strongest", "SMALLINT[]", "Each photo's strongest theme."),
        Column("memberships", "FLOAT[]", "Each photo's membership of that theme."),
    ),
    sources=MATRIX_DATA,
    is_internal=True,
)
THEME_WEIGHTS = Table(
    "theme_weights",
    "One row per group, K and theme.",
    (GROUP_ID, K, THEME, Column("weight", "DOUBLE", "P(theme), Lin's λ. A K's weights sum to 1.")),
    key=("group_id", "k", "theme"),
    sources=MATRIX_DATA,
)
THEME_PHOTOS = Table(
    "theme_photos",
    "One row per group, K, photo and theme: the photo's strongest theme, and any other in which "
    "its membership is at least 0.25. A photo with no data in any relation has no row.",
    (
        GROUP_ID,
        K,
        THEME,
        PHOTO_ID,
        Column("membership", "FLOAT", "P(theme | photo)."),
        Column("is_strongest", "BOOLEAN", "Whether this is the photo's strongest theme at this K."),
    ),
    key=("group_id", "k", "photo_id", "theme"),
    sources=MATRIX_DATA,
)


def _feature_table(name: str, noun: str, feature: Column) -> Table:
    return Table(
        name,
        f"One row per group, K, theme and {noun}: each theme's 20 most probable, and at the best K "
        f"also the strongest theme of every {noun}.",
        (
            GROUP_ID,
            K,
            THEME,
            feature,
            Column("probability", "FLOAT", f"P({noun} | theme), an entry of Lin's Z."),
            Column("membership", "FLOAT", f"P(theme | {noun})."),
        ),
        key=("group_id", "k", "theme", feature.name),
        sources=MATRIX_DATA,
    )


# By relation. The fourth column of each is its label in `feature_columns`.
THEME_FEATURES = {
    "user": _feature_table("theme_users", "owner", USER_ID),
    "tag": _feature_table("theme_tags", "tag", TAG),
    "time": _feature_table("theme_slots", "time slot", _STARTS_AT),
}

MODULARITY_CURVES = Table(
    "modularity_curves",
    "One row per group and K. The best K is where modularity peaks, or else the smallest within "
    "2% of its highest.",
    (GROUP_ID, K, _RELATIONAL_MODULARITY, _MODULARITY, IS_BEST),
    key=("group_id", "k"),
    sources=("theme_fits.modularity",),
)
GROUP_STRUCTURE = Table(
    "group_structure",
    "One row per group with several relations: whether its themes stand out more than those of "
    "shuffled copies, in which owners, tags, times and looks are unrelated.",
    (
        GROUP_ID,
        K.renamed("k", "The number of themes at which the fits were compared."),
        Column("has_structure", "BOOLEAN", "False if the themes cannot be told from noise."),
        Column(
            "photo_count", "INTEGER", "Photos compared: all of them, or a sample of a large group."
        ),
        Column("modularity", "DOUBLE", "Modularity of those photos' themes.", MATRIX_DATA),
        Column("shuffled_modularity", "DOUBLE", "Mean modularity of the shuffled copies' themes."),
        Column("shuffle_count", "INTEGER", "Shuffled copies fitted before the answer was clear."),
    ),
    key=("group_id",),
    sources=MATRIX_DATA,
)
