"""The one shape in which every source, file or crawl, reports what it saw. NULL means unknown."""

from flickr_assets.storage import glossary
from flickr_assets.storage.tables import Column

OBSERVED_AT = Column("observed_at", "TIMESTAMP", "When the record was fetched or imported, in UTC.")

PHOTO_RECORD = (
    glossary.PHOTO_ID,
    glossary.USER_ID,
    glossary.USER_NAME,
    glossary.TITLE,
    Column("tags", "VARCHAR", "Tags and machine tags, separated by spaces and not yet cleaned."),
    glossary.UPLOADED_AT,
    glossary.TAKEN_AT,
    glossary.LICENSE,
    glossary.LATITUDE,
    glossary.LONGITUDE,
    glossary.IMAGE_URL,
    glossary.IS_PUBLIC,
    OBSERVED_AT,
)

POOL_RECORD = (glossary.GROUP_ID, glossary.PHOTO_ID, glossary.ADDED_AT, OBSERVED_AT)

GROUP_RECORD = (
    glossary.GROUP_ID,
    Column("name", "VARCHAR", "The group's name."),
    Column(
        "origin",
        "VARCHAR",
        "`pool`: a group whose pool was crawled or imported; `file`: a file standing in for a "
        "group; `split`: part of a file; `seen`: a group met only through people's photos.",
    ),
    Column("reported_member_count", "BIGINT", "The number of members that Flickr reports."),
    Column("reported_photo_count", "BIGINT", "The size of the pool that Flickr reports."),
    OBSERVED_AT,
)

USER_RECORD = (
    glossary.USER_ID,
    glossary.USER_NAME,
    glossary.IS_PRO,
    Column(
        "route",
        "VARCHAR",
        "How the groups of the user's latest photos were found: `contexts` asks about each "
        "photo, `memberships` asks each group that the user belongs to. NULL until finished.",
    ),
    OBSERVED_AT,
)

# The latest photos of the users whose crawl is finished: the denominator of a true sharing ratio.
STREAM_RECORD = (glossary.USER_ID, glossary.PHOTO_ID)
