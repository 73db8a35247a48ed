"""A world's truth without HTTP: as the records that sources report, or as a file to import."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from flickr_assets.simulator.habits import STREAM_LIMIT
from flickr_assets.simulator.world import World
from flickr_assets.storage import records
from flickr_assets.storage.tables import Column


@dataclass(frozen=True)
class Records:
    """Frames in the shapes of `storage.records`."""

    photos: pl.DataFrame
    pools: pl.DataFrame
    groups: pl.DataFrame
    users: pl.DataFrame
    streams: pl.DataFrame


def as_records(world: World) -> Records:
    """What a complete crawl of every user and featured group reports, bar image URLs."""

    def shaped(frame: pl.DataFrame, record: tuple[Column, ...], **more: pl.Expr) -> pl.DataFrame:
        filled = frame.with_columns(observed_at=pl.lit(world.now), **more)
        return filled.select(column.name for column in record)

    is_followed = pl.col("group_id").is_in(world.group_ids)
    sizes = world.pools.group_by("group_id").len("listed_count")
    place_from_end = pl.int_range(pl.len(), 0, -1).over("user_id")
    return Records(
        photos=shaped(
            world.photos.join(world.users, on="user_id", maintain_order="left"),
            records.PHOTO_RECORD,
            image_url=pl.lit(None, pl.String),
            is_public=pl.lit(True),
        ),
        pools=shaped(
            world.pools, records.POOL_RECORD, added_at=pl.when(is_followed).then("added_at")
        ),
        groups=shaped(
            world.groups.join(sizes, on="group_id", how="left", maintain_order="left"),
            records.GROUP_RECORD,
            origin=pl.when(is_followed).then(pl.lit("pool")).otherwise(pl.lit("seen")),
            reported_member_count=pl.col("member_count"),
            reported_photo_count=pl.col("listed_count").fill_null(0) + pl.col("unlisted_count"),
        ),
        users=shaped(world.users, records.USER_RECORD, route=pl.lit("contexts")),
        streams=shaped(
            world.photos.select("user_id", "photo_id").filter(place_from_end <= STREAM_LIMIT),
            records.STREAM_RECORD,
        ),
    )


def write_import_file(world: World, path: Path) -> None:
    """Write the featured pools for `flickr-assets import`: Parquet if so named, or else CSV."""
    rows = (
        world.pools.join(world.groups.filter("is_featured"), on="group_id", maintain_order="left")
        .join(world.photos, on="photo_id", maintain_order="left")
        .select(
            group="group_id",
            group_name="name",
            id="photo_id",
            owner="user_id",
            title="title",
            tags="tags",
            dateupload=pl.col("uploaded_at").dt.epoch("s"),
            dateadded=pl.col("added_at").dt.epoch("s"),
            datetaken=pl.col("taken_at").dt.to_string("%Y-%m-%d %H:%M:%S"),
            license="license",
        )
    )
    if path.suffix == ".parquet":
        rows.write_parquet(path)
    else:
        rows.write_csv(path)
