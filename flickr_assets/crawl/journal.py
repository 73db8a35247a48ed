"""Journals: replies appended as they arrive, and replayed when interrupted work starts again.

Crawling code is written as if it always ran from the start. Calls that the journal already holds
are answered from it, so resuming needs no other state and fetches nothing twice.
"""

import json
import os
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from flickr_assets.crawl import layout
from flickr_assets.crawl.client import Arguments, Client
from flickr_assets.crawl.shapes import Reply
from flickr_assets.crawl.withholding import Withholder


class Entry(BaseModel):
    """One line of a journal: a reply, or a note."""

    fetched_at: float
    method: str = ""
    arguments: dict[str, str | int] = {}
    reply: Reply = Reply(stat="ok")


def read_lines(path: Path) -> Iterator[tuple[bytes, dict[str, Any], Entry]]:
    """Each line as stored, as JSON and as checked. An open journal may end in half a line."""
    layout.last_note(path)
    with path.open("rb") as journal:
        for line in journal:
            if layout.is_open(path) and not line.endswith(b"\n"):
                return
            try:
                content = from_json(line)
                entry = Entry.model_validate(content)
            except ValueError:
                raise layout.damaged(path) from None
            yield line, content, entry


def read_entries(path: Path) -> Iterator[Entry]:
    return (entry for _, _, entry in read_lines(path))


@dataclass(frozen=True)
class Source:
    """Flickr, seen through what may be stored."""

    client: Client
    withholder: Withholder


class Journal:
    def __init__(self, path: Path, source: Source) -> None:
        """Open the journal that will be called `path` when finished, or go on with it."""
        self._finished_path, self._path = path, layout.while_open(path)
        self._source = source
        self._offsets: dict[str, deque[int]] = defaultdict(deque)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            path.replace(self._path)
        length = 0
        if self._path.exists():
            for line, _, entry in read_lines(self._path):
                self._offsets[_request(entry.method, entry.arguments)].append(length)
                length += len(line)
        self._file = self._path.open("a+b")
        if self._file.tell() > length:
            self._file.truncate(length)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        if self._path.exists() and not self._path.stat().st_size:
            self._path.unlink()

    def call(self, method: str, **arguments: str | int) -> Reply:
        """The stored reply to this call or, when none is left to replay, Flickr's."""
        if offsets := self._offsets.get(_request(method, arguments)):
            self._file.seek(offsets.popleft())
            return Entry.model_validate(from_json(self._file.readline())).reply
        answer = self._source.client.call(method, arguments)
        body, reply = answer.body, answer.reply
        if cleaned := self._source.withholder.cleaned(answer.content):
            body, reply = to_json(cleaned), Reply.model_validate(cleaned)
        head = to_json({"fetched_at": time.time(), "method": method, "arguments": arguments})
        # In valid JSON a line break is only ever white space.
        self._append(
            head[:-1] + b',"reply":' + body.replace(b"\n", b" ").replace(b"\r", b" ") + b"}"
        )
        return reply

    def note(self, note: layout.Note) -> None:
        self._append(to_json({"fetched_at": time.time(), "note": note}))

    def finish(self, note: layout.Note) -> None:
        self.note(note)
        os.fsync(self._file.fileno())
        self._path.replace(self._finished_path)

    def _append(self, line: bytes) -> None:
        self._file.write(line + b"\n")
        self._file.flush()


def _request(method: str, arguments: Arguments) -> str:
    return json.dumps([method, arguments], sort_keys=True)
