"""Writing files so that a crash leaves the old or the new one, and naming them safely."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED_SUFFIX = ".unfinished"


@contextmanager
def replacing(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path to write; it takes the target's place only if the block succeeds.

    A durable file also survives a power cut. Files that can be rebuilt need not wait for that.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}{UNFINISHED_SUFFIX}")
    try:
        yield draft
        if durable:
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def text_digest(*parts: object) -> str:
    """A short fingerprint of values that have a stable `repr`."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """A short fingerprint of a file's bytes."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:16]


def listing_digest(*folders: Path) -> str:
    """A fingerprint that changes whenever a file under the folders does, without reading any."""
    listing = []
    for folder in folders:
        for path in sorted(folder.rglob("[!.]*")):
            if path.is_file():
                status = path.stat()
                listing.append((str(path.relative_to(folder)), status.st_size, status.st_mtime_ns))
    return text_digest(listing)


def safe_name(identifier: str) -> str:
    """A file name for any id: distinct for distinct ids, on file systems that ignore case too."""
    hint = re.sub(r"[^a-z0-9]+", "-", identifier.lower())[:24].strip("-")
    return f"{hint}-{text_digest(identifier)}".lstrip("-")
