"""The tables that describe themes to a reader. A photo counts in its strongest theme only."""

from flickr_assets.analysis.themes.fit_tables import IS_BEST, MATRIX_DATA, RELATION
from flickr_assets.storage.glossary import GROUP_ID, PHOTO_ID, RANK, TAG, THEME, USER_ID, K
from flickr_assets.storage.tables import Column, Table

_STRONGEST = ("theme_fits.strongest",)
_CONTENT = (*_STRONGEST, *MATRIX_DATA)
_OWNERS = (*_STRONGEST, "group_photos.user_id")
_TIMES = (*_STRONGEST, *(f"group_photos.{clock}_at" for clock in ("uploaded", "added", "taken")))
_LABEL = Column(
    "label", "VARCHAR", "Up to three tags that set the theme apart; NULL if none does.", _CONTENT
)
_LASTING_ID = Column(
    "lasting_id",
    "INTEGER",
    "Follows a theme of the best K as its group changes, and is never reused within the group.",
)
_PHOTO_COUNT = Column("photo_count", "INTEGER", "Photos whose strongest theme this is.", _STRONGEST)

THEMES = Table(
    "themes",
    "One row per group, K and theme: its summary.",
    (
        GROUP_ID,
        K,
        THEME,
        IS_BEST,
        _LABEL,
        _PHOTO_COUNT,
        Column("owner_count", "INTEGER", "Distinct known owners of those photos.", _OWNERS),
        Column("top_owner_share", "DOUBLE", "The share of them that one owner holds.", _OWNERS),
        Column("active_from", "TIMESTAMP", "A tenth of its dated photos are earlier.", _TIMES),
        Column("active_until", "TIMESTAMP", "A tenth of its dated photos are later.", _TIMES),
        Column("parent_theme", "INTEGER", "The theme at K - 1 that held most of its photos."),
        Column(
            "branch",
            "INTEGER",
            "A number from 0 to K - 1 that a theme keeps as K grows. The one that splits off at K "
            "gets K - 1.",
        ),
        Column(
            "stability",
            "DOUBLE",
            "At the best K: how much of the theme comes back in refits with other seeds and a "
            "tenth of the photos dropped, as a mean Jaccard index from 0 to 1.",
            _CONTENT,
        ),
        _LASTING_ID,
    ),
    key=("group_id", "k", "theme"),
    sources=_STRONGEST,
)
THEME_LABEL_TAGS = Table(
    "theme_label_tags",
    "One row per group, K, theme and tag: up to eight tags that set the theme apart, best first.",
    (
        GROUP_ID,
        K,
        THEME,
        RANK,
        TAG,
        Column("photo_count", "INTEGER", "Its photos with the tag.", _CONTENT),
    ),
    key=("group_id", "k", "theme", "rank"),
    sources=_CONTENT,
)
THEME_CONTRIBUTORS = Table(
    "theme_contributors",
    "One row per group, K, theme and owner: the eight owners with most photos in the theme.",
    (
        GROUP_ID,
        K,
        THEME,
        RANK,
        USER_ID,
        Column("photo_count", "INTEGER", "Their photos in it.", _OWNERS),
    ),
    key=("group_id", "k", "theme", "rank"),
    sources=_OWNERS,
)
TYPICAL_PHOTOS = Table(
    "typical_photos",
    "One row per group, K, theme and photo: up to eight photos that are most like the rest of the "
    "theme, spread over its owners and without near-duplicates.",
    (GROUP_ID, K, THEME, RANK, PHOTO_ID),
    key=("group_id", "k", "theme", "rank"),
    sources=_CONTENT,
)
THEME_TIMELINES = Table(
    "theme_timelines",
    "One row per group, K, theme and period in which it has photos.",
    (
        GROUP_ID,
        K,
        THEME,
        Column("starts_at", "TIMESTAMP", "When the period starts.", _TIMES),
        Column("clock", "VARCHAR", "The date that was used: uploaded, added or taken.", _TIMES),
        Column("period", "VARCHAR", "Its length, from hour to year; the same throughout a group."),
        Column("photo_count", "INTEGER", "The theme's photos in the period.", _TIMES),
    ),
    key=("group_id", "k", "theme", "starts_at"),
    sources=_TIMES,
)
THEME_HIERARCHY = Table(
    "theme_hierarchy",
    "One row per group, theme at K and theme at K + 1 that have in common at least a tenth of the "
    "photos of either.",
    (
        GROUP_ID,
        K,
        THEME,
        THEME.renamed("child_theme", "The theme at K + 1."),
        Column("photo_count", "INTEGER", "Photos that are in both.", _STRONGEST),
    ),
    key=("group_id", "k", "theme", "child_theme"),
    sources=_STRONGEST,
)
THEME_LINKS = Table(
    "theme_links",
    "One row per group, K, relation and pair of themes, a theme with itself included, whose joint "
    "probability is at least 0.005 (Lin, figure 7).",
    (
        GROUP_ID,
        K,
        RELATION,
        THEME,
        THEME.renamed("other_theme", "The second theme; its number is never the lower."),
        Column(
            "probability",
            "FLOAT",
            "The chance that two photos which share a feature are one in each theme.",
        ),
    ),
    key=("group_id", "k", "relation", "theme", "other_theme"),
    sources=_CONTENT,
)
OFF_THEME_PHOTOS = Table(
    "off_theme_photos",
    "One row per group and photo whose tags and looks fit no theme at the best K; the worst 200 at "
    "most. A photo with neither cannot be judged.",
    (
        GROUP_ID,
        RANK,
        PHOTO_ID,
        Column(
            "fit", "FLOAT", "Likeness to the nearest theme; the group's average is 1. Under 0.2."
        ),
    ),
    key=("group_id", "rank"),
    sources=_CONTENT,
)
THEME_HISTORY = Table(
    "theme_history",
    "One row per group and theme that it has ever had at its best K. A revision is a run that "
    "changed those themes' photos.",
    (
        GROUP_ID,
        _LASTING_ID,
        Column("status", "VARCHAR", "new in the latest revision, persisting, or vanished."),
        THEME.renamed("theme", "Its number at the best K; NULL once it has vanished."),
        _LABEL,
        _PHOTO_COUNT,
        Column("first_revision", "INTEGER", "The revision in which it appeared, from 1."),
        Column("last_revision", "INTEGER", "The last revision that had it."),
    ),
    key=("group_id", "lasting_id"),
    sources=_STRONGEST,
    is_history=True,
)
THEME_HISTORY_PHOTOS = Table(
    "theme_history_photos",
    "One row per group and photo: its theme in the latest revision, to recognise that theme by.",
    (GROUP_ID, PHOTO_ID, _LASTING_ID),
    key=("group_id", "photo_id"),
    sources=_STRONGEST,
    is_internal=True,
    is_history=True,
)
