"""Chooses the photos that an export may hold, by licence and by whether they are public."""

import re

from flickr_assets.errors import UserError
from flickr_assets.export.options import Options
from flickr_assets.storage.database import Connection, identifier
from flickr_assets.storage.tables import Column

OPEN = "open"


class RowFilter:
    def __init__(self, connection: Connection, options: Options) -> None:
        conditions = ["true" if options.include_private else "is_public is not false"]
        if options.licenses:
            numbers = ", ".join(map(str, _license_numbers(connection, options.licenses)))
            conditions.append(f"license in ({numbers})")
        connection.execute(
            "create temp table chosen_photos as select photo_id, user_id from photos"
            f" where {' and '.join(conditions)}"
        )
        [(self.photo_count, total)] = connection.execute(
            "select (select count(*) from chosen_photos), count(*) from photos"
        ).fetchall()
        self.left_out_count = total - self.photo_count
        if options.licenses and not self.photo_count:
            raise UserError(
                f"--license leaves none of the {total:,} photos; an unknown licence never "
                "matches. `select license, count(*) from photos group by all` shows theirs."
            )

    def condition(self, column: Column) -> str:
        """Which rows of `source` stay. A user stays unless every photo of theirs is left out."""
        value = f"source.{identifier(column.name)}"
        if column.type != "VARCHAR":
            return "true"
        if column.privacy == "photo_id":
            return f"({value} is null or {value} in (select photo_id from chosen_photos))"
        if column.privacy == "user_id" and self.left_out_count:
            left_out = "select user_id from photos except select user_id from chosen_photos"
            return f"({value} in ({left_out})) is not true"
        return "true"


def _license_numbers(connection: Connection, wanted: tuple[str, ...]) -> list[int]:
    licenses = connection.execute("select license, name, allows_copies from licenses").fetchall()
    numbers = set()
    for text in (part for listed in wanted for part in listed.split(",")):
        matches = {
            number
            for number, name, allows_copies in licenses
            if _squashed(text)
            in (
                str(number),
                _squashed(name),
                _squashed(re.sub(r" \d\.\d$", "", name)),
                OPEN if allows_copies else None,
            )
        }
        if not matches:
            names = ", ".join(name for _, name, _ in sorted(licenses))
            raise UserError(
                f"--license does not know {text!r}. Give `{OPEN}`, Flickr's number, or one of "
                f"these, with or without its version: {names}."
            )
        numbers |= matches
    return sorted(numbers)


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
