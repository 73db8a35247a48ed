"""The steps of this package, and their tables."""

from flickr_assets.storage import glossary, records
from flickr_assets.storage.steps import Step
from flickr_assets.storage.tables import Column, Table

POOL_COMPLETENESS = Table(
    "pool_completeness",
    "One row per group that is or was followed: how much of its pool is held. A key alone sees "
    "only public, Safe photos.",
    (
        glossary.GROUP_ID,
        Column("is_followed", "BOOLEAN", "Whether crawls still take the group."),
        Column("reported_count", "BIGINT", "The total that the pool's listing last reported."),
        Column("fetched_count", "BIGINT", "Rows that the last crawl fetched, repeats included."),
        Column("distinct_count", "BIGINT", "Distinct photos held of the pool, from all crawls."),
        Column("left_out_count", "BIGINT", "Listed photos not kept: purged, or not public."),
        Column("crawled_at", "TIMESTAMP", "When the last crawl of the pool ended, in UTC."),
        Column(
            "ending",
            "VARCHAR",
            "Why the listing ended: `last page`, `caught up`, `repeated`, `clamped`, `empty "
            "pages`, `not found`, `not viewable`, `stopped`, `failed`, `interrupted` or `not "
            "crawled`.",
        ),
        Column("is_truncated", "BOOLEAN", "Whether photos that Flickr reports are missing."),
    ),
    key=("group_id",),
)

_RECORDS = (
    ("crawled_photos", "sighting of a photo in a listing", records.PHOTO_RECORD),
    ("crawled_pools", "sighting of a photo in a pool that it has not left", records.POOL_RECORD),
    ("crawled_groups", "sighting of a group", records.GROUP_RECORD),
    ("crawled_users", "user whose crawl has begun", records.USER_RECORD),
    ("crawled_streams", "latest photo of a user whose crawl is finished", records.STREAM_RECORD),
)

STEPS: tuple[Step, ...] = (
    Step(
        "raw_pools",
        "Flickr's replies about a followed group and its pool, stored as received.",
        section="raw",
        function="flickr_assets.crawl.pools:pull_pools",
        is_per_group=True,
        is_pull=True,
    ),
    Step(
        "raw_people",
        "Flickr's replies about users, their latest photos and those photos' groups. Opt-in.",
        section="raw",
        function="flickr_assets.crawl.people:pull_people",
        is_pull=True,
        after=("raw_pools",),
    ),
    Step(
        "raw_images",
        "The 240-pixel images of the followed pools' photos, kept until they expire.",
        section="raw",
        function="flickr_assets.crawl.images:pull_images",
        is_pull=True,
        after=("raw_pools", "raw_people"),
    ),
    Step(
        "raw_replies",
        "The stored replies, parsed into records of photos, pools, groups and users.",
        section="raw",
        function="flickr_assets.crawl.records:parse_replies",
        tables=(
            *(
                Table(name, f"One row per {grain}.", columns, is_internal=True)
                for name, grain, columns in _RECORDS
            ),
            POOL_COMPLETENESS,
        ),
        after=("raw_pools", "raw_people", "raw_images"),
        probe="flickr_assets.crawl.layout:probe",
    ),
)
