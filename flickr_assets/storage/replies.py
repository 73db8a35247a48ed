"""Reading the rows of Flickr's photo listings in DuckDB, whether crawled or saved by a user."""

from flickr_assets.storage.database import identifier

_IMAGE_URLS = ("url_s", "url_n", "url_m", "url_z", "url_c", "url_l")
_FIELDS = (
    *("id", "owner", "ownername", "title", "tags", "license", "ispublic", "latitude", "longitude"),
    *("dateadded", "dateupload", "datetaken", "datetakenunknown", *_IMAGE_URLS),
)

# Any number may arrive as a string, so all is read as text. DuckDB ignores the other keys.
ROW_TYPE = f"STRUCT({', '.join(f'{identifier(name)} VARCHAR' for name in _FIELDS)})"
# The type of a reply's `photos` key, for `read_json(..., columns = {photos: ...})`.
LISTING_TYPE = f"STRUCT(photo {ROW_TYPE}[])"

_YEAR_3000 = 32_503_680_000


def row_columns_sql(row: str) -> str:
    """A select list over a `ROW_TYPE` value: a photo record without `observed_at`, and `added_at`.

    What is absent or unreadable is NULL. Rows that are not public are the caller's to leave out.
    """

    def text(field: str) -> str:
        return f"replace({row}.{field}, chr(0), '')"

    def instant(field: str) -> str:
        seconds = f"try_cast({row}.{field} as bigint)"
        return (
            f"if({seconds} between 1 and {_YEAR_3000}, make_timestamp({seconds} * 1000000), null)"
        )

    latitude, longitude = (
        f"try_cast({row}.{axis} as double)" for axis in ("latitude", "longitude")
    )
    # Flickr writes "no location" as 0, 0.
    is_on_earth = f"abs({latitude}) <= 90 and abs({longitude}) <= 180"
    is_placed = f"{is_on_earth} and ({latitude} != 0 or {longitude} != 0)"
    taken = f"try_cast({row}.datetaken as timestamp)"
    # An unknown date taken is filled in with the upload time, or with the year 0000.
    is_dated = (
        f"coalesce({row}.datetakenunknown, '0') not in ('1', 'true')"
        f" and {taken} between timestamp '1000-01-01' and timestamp '3000-01-01'"
    )
    urls = ", ".join(f"nullif({row}.{size}, '')" for size in _IMAGE_URLS)
    return f"""
        nullif({row}.id, '') as photo_id,
        nullif({row}.owner, '') as user_id,
        {text("ownername")} as user_name,
        {text("title")} as title,
        {text("tags")} as tags,
        {instant("dateupload")} as uploaded_at,
        if({is_dated}, {taken}, null) as taken_at,
        try_cast({row}.license as integer) as license,
        if({is_placed}, {latitude}, null) as latitude,
        if({is_placed}, {longitude}, null) as longitude,
        coalesce({urls}) as image_url,
        try_cast({row}.ispublic as boolean) as is_public,
        {instant("dateadded")} as added_at
    """
