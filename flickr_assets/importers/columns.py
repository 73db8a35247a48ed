"""The fields that an import understands, the names they go by, and finding them in a header."""

import re
from collections.abc import Sequence

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.options import Options

# Of several names in one header, the first here wins.
USUAL_NAMES = {
    "photo_id": "photo_id flickr_id flickr_photo_id id image_id",
    "user_id": "user_id owner_id owner_nsid user_nsid nsid owner user",
    "user_name": "user_name owner_name owner_username user_nickname nickname",
    "title": "title photo_title",
    "tags": "tags user_tags photo_tags keywords tag tags_tag",
    "machine_tags": "machine_tags",
    "uploaded_at": "uploaded_at date_upload date_uploaded upload_date uploaded upload_time "
    "date_posted posted dates_posted",
    "added_at": "added_at date_added added",
    "taken_at": "taken_at date_taken taken_date taken dates_taken",
    "is_taken_unknown": "is_taken_unknown date_taken_unknown dates_taken_unknown",
    "license": "license licence license_id licence_id license_name licence_name license_url",
    "latitude": "latitude lat location_latitude",
    "longitude": "longitude lon lng long location_longitude",
    "image_url": "image_url url_s url_n url_m url_z url_c url_l url_o download_url",
    "is_public": "is_public public visibility_is_public",
    "is_private": "is_private private",
    "privacy": "privacy visibility",
    "group_id": "group_id group_nsid group pool_id pool",
    "group_name": "group_name group_groupname",
}
HEADER_SEARCH_ROWS = 50


def squashed(name: str) -> str:
    """A name without its case, spaces and punctuation, and without the suffix of Flickr's JSON."""
    return re.sub(r"[\W_]+", "", name.casefold().removesuffix("._content"))


_NAMES = {field: [squashed(name) for name in names.split()] for field, names in USUAL_NAMES.items()}
_FIELD_BY_NAME = {name: field for field, names in _NAMES.items() for name in names}


def chosen_names(options: Options) -> dict[str, str]:
    """The file's name for each field that the user named."""
    chosen = {}
    for ours, theirs in options.columns.items():
        if squashed(ours) not in _FIELD_BY_NAME:
            raise UserError(f"--column does not know {ours!r}. Use one of: {', '.join(_NAMES)}.")
        chosen[_FIELD_BY_NAME[squashed(ours)]] = theirs
    if options.split_by:
        chosen |= {"group_id": options.split_by, "group_name": ""}
    return chosen


def match_columns(header: Sequence[str], chosen: dict[str, str]) -> dict[str, list[int]]:
    """The positions that hold each field: several only if the header repeats a name."""
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(header):
        positions.setdefault(squashed(name), []).append(position)
    found = {}
    for field, theirs in chosen.items():
        if theirs and theirs in header:
            found[field] = [header.index(theirs)]
        elif theirs and squashed(theirs) in positions:
            found[field] = positions[squashed(theirs)]
    # A column that the user gave one meaning loses its usual one, unless it only splits the rows.
    taken = {squashed(theirs) for field, theirs in chosen.items() if field != "group_id"}
    for field, names in _NAMES.items():
        usual = [positions[name] for name in names if name in positions and name not in taken]
        if usual and field not in chosen:
            found[field] = usual[0]
    return found


def header_score(cells: Sequence[str], options: Options) -> tuple[int, int]:
    """How much a row looks like the header: the fields that it names, then its width."""
    return len(match_columns(cells[: limits.COLUMNS], chosen_names(options))), len(cells)


def find_columns(label: str, header: Sequence[str], options: Options) -> dict[str, int]:
    """The position of each field in a header, which must have the photo's id."""
    chosen = chosen_names(options)
    found = match_columns(header, chosen)
    require_columns(label, header, chosen, set(found))
    for field, positions in found.items():
        if len(positions) > 1:
            raise UserError(
                f"{label} has {len(positions)} columns named {header[positions[0]]!r}. Rename "
                f"the others, or take the first with --column {field}={header[positions[0]]}."
            )
    return {field: positions[0] for field, positions in found.items()}


def require_columns(
    label: str, header: Sequence[str], chosen: dict[str, str], fields: set[str]
) -> None:
    listing = ", ".join(repr(name[:30]) for name in header[:40])
    for field, theirs in chosen.items():
        if theirs and field not in fields:
            raise UserError(f"{label} has no column {theirs!r}. Name one of these: {listing}.")
    if "photo_id" not in fields:
        raise UserError(
            f"{label} has no column for the photo's id, such as `id` or `photo_id`. Name it "
            f"with --column id=NAME. Its columns are: {listing}."
        )


def check_width(label: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise UserError(
            f"{label} has {width:,} columns, and the limit is {limits.COLUMNS:,}. Keep those "
            "that describe the photos; image features go in with --vectors."
        )
