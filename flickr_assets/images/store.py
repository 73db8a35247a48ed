"""Stores a user's images and vectors as raw data. The user's own files are only read."""

import io
import os
import warnings
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from flickr_assets.errors import UserError
from flickr_assets.images.names import IMAGE_SUFFIXES, photo_id_in
from flickr_assets.images.shards import next_file, row_digest, write_rows
from flickr_assets.images.vector_files import VectorFile, open_vectors
from flickr_assets.progress import progress
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import (
    PixelFolders,
    UnreadableImage,
    decode,
    feature_files,
    image_name,
    read_feature_file,
)

STORED_SIDE = 320
# Each may hold a whole decoded image.
_MOST_THREADS = 4
_VECTORS_IN_BATCH = 2048
_PURGED = "purged"
_UNKNOWN = "its photo was left out or not imported"


@dataclass
class Report:
    noun: str
    stored: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    """How many were left out, by reason."""
    examples: dict[str, str] = field(default_factory=dict)
    note: str = ""

    def skip(self, reason: str, example: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1
        self.examples.setdefault(reason, example)

    def __str__(self) -> str:
        lines = [f"Stored {self.stored:,} {self.noun}{'s' * (self.stored != 1)}.{self.note}"]
        for reason, count in self.skipped.items():
            example = "" if reason == _PURGED else f" (first: {self.examples[reason]!r})"
            lines.append(f"Skipped {count:,}: {reason}{example}.")
        return "\n".join(lines)

    def note_strangers(self, photo_ids: Iterable[str], known: set[str]) -> None:
        if known and (strangers := sum(photo_id not in known for photo_id in photo_ids)):
            self.note += f" {strangers:,} of the ids belong to no imported photo."

    def require_some(self, source: Path, advice: str) -> "Report":
        if not self.stored and _PURGED not in self.skipped:
            raise UserError(f"{source} has no usable {self.noun}. {self}\n{advice}")
        return self


def import_images(
    folder: DataFolder, directory: Path, known_ids: Collection[str] = (), only_known: bool = False
) -> Report:
    """Keep a small copy of each image under a directory whose name holds a photo id."""
    if not directory.is_dir():
        raise UserError(f"{directory} is not a folder. Give --images the folder of your images.")
    report, known = Report("image"), set(known_ids)
    with folder.require().lock("import"):
        blocklist = Blocklist(folder)
        files: dict[str, list[Path]] = {}
        for path in _image_files(directory.resolve(), folder):
            photo_id = photo_id_in(path.name, known)
            if photo_id is None:
                report.skip("the name holds no clear photo id", path.name)
            elif blocklist.blocks("photo", photo_id):
                report.skip(_PURGED, "")
            elif only_known and photo_id not in known:
                report.skip(_UNKNOWN, path.name)
            else:
                files.setdefault(photo_id, []).append(path)

        target = PixelFolders(folder).imported
        with (
            # Pillow warns of odd metadata, and of sizes that are within our own limit.
            warnings.catch_warnings(action="ignore"),
            ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads,
            progress("Reading images", len(files)) as advance,
        ):
            copies = (target / image_name(photo_id) for photo_id in files)
            for is_stored, skipped in threads.map(_keep_one, files.values(), copies):
                report.stored += is_stored
                for reason, path in skipped:
                    report.skip(reason, path.name)
                advance(1)
    report.note_strangers(files, known)
    return report.require_some(
        directory, "Name files <id>_<secret>.jpg, flickr_<id>.jpg, <title>_<id>_o.jpg or <id>.jpg."
    )


def _image_files(directory: Path, folder: DataFolder) -> Iterator[Path]:
    """Images at any depth, but not hidden ones, nor those that a data folder inside it keeps."""
    for path in sorted(directory.rglob("[!.]*")):
        is_own = path.is_relative_to(folder.raw) or path.is_relative_to(folder.site)
        if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file() and not is_own:
            yield path


def _keep_one(files: list[Path], copy: Path) -> tuple[bool, list[tuple[str, Path]]]:
    """Store the largest readable file of one photo, and say why any other was left out."""
    skipped: list[tuple[str, Path]] = []
    files = sorted(files, key=lambda path: -path.stat().st_size)
    for place, path in enumerate(files):
        try:
            image = decode(path, STORED_SIDE)
        except UnreadableImage as problem:
            skipped.append((str(problem), path))
            continue
        encoded = io.BytesIO()
        image.save(encoded, "JPEG", quality=90)
        # An unchanged copy keeps its time, so that nothing becomes stale.
        if not copy.exists() or copy.read_bytes() != encoded.getvalue():
            with replacing(copy, durable=False) as draft:
                draft.write_bytes(encoded.getvalue())
        return True, skipped + [("another file of one photo", rest) for rest in files[place + 1 :]]
    return False, skipped


def import_vectors(
    folder: DataFolder, file: Path, known_ids: Collection[str] = (), only_known: bool = False
) -> Report:
    """Keep a file's vectors, which take the place of their photos' earlier features."""
    vectors, report, known = open_vectors(file), Report("vector"), set(known_ids)
    folder.require().scratch.mkdir(exist_ok=True)
    with folder.lock("import"), TemporaryDirectory(dir=folder.scratch) as scratch:
        parts: list[Path] = []
        for rows in _usable_rows(vectors, Blocklist(folder), known if only_known else None, report):
            parts.append(Path(scratch, f"{len(parts)}.parquet"))
            rows.write_parquet(parts[-1], compression="uncompressed")
        report.require_some(file, "Each row should hold a photo id and then only numbers.")

        if not parts:
            return report
        listed = pl.read_parquet(parts, columns=["photo_id", "digest"], glob=False)
        directory = PixelFolders(folder).vectors
        latest = (read_feature_file(path, listed.columns) for path in feature_files(directory)[-1:])
        if not any(map(listed.equals, latest)):
            write_rows(pl.scan_parquet(parts, glob=False), next_file(directory))
    report.note = f" Each has {len(vectors.value_names):,} values, in the space {vectors.space}."
    report.note_strangers(listed["photo_id"], known)
    return report


def _usable_rows(
    vectors: VectorFile, blocklist: Blocklist, allowed: set[str] | None, report: Report
) -> Iterator[pl.DataFrame]:
    """The rows to store, in batches."""
    space = vectors.space
    digests: dict[str, str] = {}
    batch: dict[str, np.ndarray] = {}

    def frame() -> pl.DataFrame:
        features = pl.Series(np.stack(list(batch.values()))).arr.to_list()
        return pl.DataFrame({"photo_id": list(batch), "features": features}).with_columns(
            space=pl.lit(space), digest=pl.Series([digests[photo_id] for photo_id in batch])
        )

    for photo_id, values in vectors.rows():
        if photo_id is None:
            report.skip("no photo id", f"{values[0]:g}, ...")
        elif blocklist.blocks("photo", photo_id):
            report.skip(_PURGED, "")
        elif allowed is not None and photo_id not in allowed:
            report.skip(_UNKNOWN, photo_id)
        elif not np.isfinite(values).all():
            column = vectors.value_names[np.isfinite(values).argmin()]
            report.skip("a value is missing or not a number", f"{photo_id}, column {column}")
        elif photo_id not in digests:
            digests[photo_id], batch[photo_id] = row_digest(space, values), values
            report.stored += 1
        elif digests[photo_id] != row_digest(space, values):
            raise UserError(
                f"{vectors.path} gives photo {photo_id!r} two different vectors. Keep one, and "
                "name the column of ids `id` if it is not the first."
            )
        if len(batch) == _VECTORS_IN_BATCH:
            yield frame()
            batch.clear()
    if batch:
        yield frame()
