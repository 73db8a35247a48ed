"""What a group's journals say its pool holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from flickr_assets.crawl import layout
from flickr_assets.crawl.journal import read_entries
from flickr_assets.crawl.shapes import Reply, Row, photo_id, row_key


@dataclass
class Holdings:
    photo_ids: set[str] = field(default_factory=set)
    withheld: set[str] = field(default_factory=set)
    """Stand-ins for the rows not stored since the last full pass."""
    gone: set[str] = field(default_factory=set)
    """Photos that Flickr has confirmed as deleted or private, and not listed since."""

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if identifier := photo_id(row):
                self.photo_ids.add(identifier)
                self.gone.discard(identifier)
            elif key := row_key(row):
                self.withheld.add(key)

    def apply_check(self, group_id: str, identifier: str, contexts: Reply) -> None:
        """Take in what `photos.getAllContexts` said of a photo that the listing lacked."""
        if all(pool.id != group_id for pool in contexts.pool):
            self.photo_ids.discard(identifier)
        if contexts.is_refusal:
            self.gone.add(identifier)


def read_holdings(group_id: str, passes: Iterable[layout.Pass]) -> Holdings:
    holdings = Holdings()
    for each in passes:
        if each.kind == "full":
            holdings.withheld.clear()
        for entry in read_entries(each.path):
            holdings.add(entry.reply.rows)
            if identifier := entry.arguments.get("photo_id"):
                holdings.apply_check(group_id, str(identifier), entry.reply)
    return holdings


def held_rows(group_id: str, directory: Path) -> Iterator[Row]:
    """The latest row of each photo in a pool, from the newest listing to the oldest."""
    passes = layout.passes(directory)
    unseen = read_holdings(group_id, passes).photo_ids
    for each in reversed(passes):
        for entry in read_entries(each.path):
            for row in entry.reply.rows:
                if photo_id(row) in unseen:
                    unseen.remove(photo_id(row))
                    yield row
