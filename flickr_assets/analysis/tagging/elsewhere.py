"""How owners tag their photos outside the group, which is all that is known of a newcomer."""

import polars as pl

_TAGS_AN_OWNER = 24
NOWHERE = pl.DataFrame(
    schema={"user_id": pl.String, "text": pl.String, "share": pl.Float64, "month_count": pl.UInt32}
)


def tags_elsewhere(photos: pl.DataFrame) -> pl.DataFrame:
    """Each `user_id`'s most usual tags (`text`), from rows with `user_id`, `month` and `tags`.

    `share` is the mean over months of the share of photos that have the tag, and `month_count`
    counts the months with it. A tag that lasts is the owner's own, and one that does not a trip's.
    """
    weight = 1 / (pl.len().over("user_id", "month") * pl.col("month").n_unique().over("user_id"))
    return (
        photos.select("user_id", "month", text="tags", share=weight)
        .explode("text")
        .drop_nulls("text")
        .group_by("user_id", "text")
        .agg(pl.col("share").sum().round(4), month_count=pl.col("month").n_unique())
        .sort("user_id", "share", "text", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("user_id") < _TAGS_AN_OWNER)
    )
