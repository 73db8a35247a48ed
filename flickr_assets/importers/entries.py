"""The files behind a path: itself, a folder's or a zip's. Names in a zip never become paths."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from flickr_assets.errors import UserError
from flickr_assets.importers import limits

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
# zipfile reports a password or an unknown method as RuntimeError, and a bad offset as ValueError.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Entry:
    label: str
    """What messages call it."""
    name: PurePosixPath
    packed_bytes: int
    open_packed: Callable[[], IO[bytes]]
    path: Path | None = None
    """Set when the bytes lie on disk as they are, so that a library can read them there."""

    @property
    def suffix(self) -> str:
        return self._unpacked_name.suffix.lower()

    @property
    def stem(self) -> str:
        return self._unpacked_name.stem

    @property
    def _unpacked_name(self) -> PurePosixPath:
        is_packed = self.name.suffix.lower() in _DECOMPRESSORS
        return PurePosixPath(self.name.stem) if is_packed else self.name

    def open(self) -> IO[bytes]:
        """The unpacked bytes, as a stream."""
        return io.BufferedReader(_Unpacked(self), 2**16)

    def lines(self, encoding: str, longest: int = limits.ROW_BYTES) -> Iterator[str]:
        """The lines of text, with their ends."""
        with io.TextIOWrapper(self.open(), encoding, newline="") as text:
            try:
                for number, line in enumerate(iter(lambda: text.readline(longest), ""), 1):
                    if len(line) == longest:
                        raise too_long(self.label, f"line {number}")
                    yield line
            except UnicodeError:
                raise not_text(self.label, encoding) from None


class _Unpacked(io.RawIOBase):
    """Turns damage, and more bytes than the limit, into messages."""

    def __init__(self, entry: Entry) -> None:
        self._label = entry.label
        self._bytes_left = limits.unpacked_limit(entry.packed_bytes)
        self._opened: list[Any] = []
        with reading(entry.label):
            self._opened.append(entry.open_packed())
            if decompress := _DECOMPRESSORS.get(entry.name.suffix.lower()):
                self._opened.append(decompress(self._opened[0]))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reading(self._label):
            count: int = self._opened[-1].readinto(buffer)
        self._bytes_left -= count
        if self._bytes_left < 0:
            raise unpacks_too_far(self._label)
        return count

    def close(self) -> None:
        while self._opened:
            self._opened.pop().close()
        super().close()


@contextmanager
def reading(label: str) -> Iterator[None]:
    """Report a file that cannot be opened or unpacked."""
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error) or "it ends too early"
        raise UserError(
            f"Cannot read {label}: {cause}. Check its name, and that it is whole and readable."
        ) from None


def too_long(label: str, place: str) -> UserError:
    return UserError(
        f"{label}, {place}, is longer than the limit of {limits.ROW_BYTES // limits.MEGABYTE} MB "
        "a row. Look for a quote that is never closed, or shorten it."
    )


def not_text(label: str, encoding: str) -> UserError:
    return UserError(
        f"{label} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or import "
        "it with its encoding named, such as --encoding cp1252 or --encoding utf-16."
    )


def unpacks_too_far(label: str) -> UserError:
    return UserError(
        f"{label} unpacks to over {limits.UNPACKED_RATIO} times its size, which is the limit. "
        "If you trust it, unpack it yourself and import the files."
    )


def file_entry(path: Path) -> Entry:
    with reading(str(path)):
        size = path.stat().st_size
    if not path.is_file():
        raise UserError(f"{path} is a pipe or a device. Save its data as a file, and give that.")
    is_packed = path.suffix.lower() in _DECOMPRESSORS
    opener = partial(io.FileIO, path)
    return Entry(str(path), PurePosixPath(path.name), size, opener, None if is_packed else path)


def folder_entries(folder: Path) -> list[Entry]:
    """The files at any depth, apart from hidden ones and those of a data folder."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    for marker in [path for path in paths if path.name == "format.json"]:
        if (marker.parent / "raw").is_dir():
            paths = [path for path in paths if not path.is_relative_to(marker.parent)]
    return [file_entry(path) for path in paths if not _is_hidden(path.relative_to(folder).parts)]


def zip_entries(archive: zipfile.ZipFile, label: str) -> list[Entry]:
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    packed_bytes = Path(str(archive.filename)).stat().st_size
    if sum(member.file_size for member in members) > limits.unpacked_limit(packed_bytes):
        raise unpacks_too_far(label)
    return [
        Entry(
            f"{member.filename!r} in {label}",
            name,
            min(member.file_size, packed_bytes),
            partial(archive.open, member),
        )
        for member in members
        if (name := PurePosixPath(member.filename)).name
        and not member.is_dir()
        and not _is_hidden(name.parts)
    ]


def _is_hidden(parts: tuple[str, ...]) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in parts)
