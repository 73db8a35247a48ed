"""Adding imports to a data folder, all or nothing, and taking them out again."""

import codecs
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.importers import catalog, limits
from flickr_assets.importers.catalog import Import
from flickr_assets.importers.columns import chosen_names
from flickr_assets.importers.drafting import draft_import
from flickr_assets.importers.layout import Layout
from flickr_assets.importers.options import Options
from flickr_assets.importers.parts import connect_for_import, parquet_table
from flickr_assets.importers.purge import withhold
from flickr_assets.importers.receiving import NO_SPLIT_TAG, NOT_PUBLIC, PURGED
from flickr_assets.importers.sources import Holding, holdings, nothing_to_read, read_sources
from flickr_assets.progress import progress
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.database import Connection, literal, write_fault
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder


@dataclass
class Report:
    """What importing one file did. Rows read are new, repeated or left out."""

    label: str
    stored: Import
    is_repeat: bool = False
    """The same content was already there, so nothing changed."""
    new: int = 0
    """Photos that no earlier import or row described."""
    notes: list[str] = field(default_factory=list)

    @property
    def repeated(self) -> int:
        return self.stored.row_count - self.new

    @property
    def left_out(self) -> int:
        return sum(self.stored.left_out.values())

    @property
    def read(self) -> int:
        return self.stored.row_count + self.left_out


def import_files(
    folder: DataFolder,
    paths: Iterable[str | Path],
    group: str | None = None,
    *,
    before_storing: Callable[[Callable[[], set[str]], list[Report]], object] = lambda *_: None,
    **options: Any,
) -> list[Report]:
    """Store files, folders and zips as raw data. `options` are the fields of `Options`.

    `before_storing` runs once every file has been accepted, with a way to ask for the ids of all
    imported photos, and the reports. If it raises, nothing is stored.
    """
    chosen = _checked(Options(group, **options))
    files = [Path(path) for path in paths]
    if folder.exists:
        folder.create()
    with _drafting(folder) as draft, connect_for_import(draft) as connection:
        batch = _Batch(connection, draft, chosen, catalog.list_imports(folder), Blocklist(folder))
        with ExitStack() as archives:
            held = holdings(files, archives)
            with progress("Importing", len(held) if len(held) > 1 else None) as advance:
                for holding in held:
                    batch.add(holding)
                    advance(1)
        if files and not batch.reports:
            raise nothing_to_read(files)
        batch.finish()
        before_storing(batch.photo_ids, batch.reports)
        folder.create()
        if batch.directory.exists():
            batch.directory.rename(catalog.imports_folder(folder) / batch.directory.name)
    return batch.reports


def undo_import(folder: DataFolder, wanted: str) -> str:
    """Remove the import that has this id or file name, even a damaged one. Returns its id."""
    with folder.require().lock("import"), folder.lock("build"):
        matches = [path for path in catalog.import_directories(folder) if path.name == wanted] or [
            found.directory
            for found in catalog.list_imports(folder)
            if found.file_name == Path(wanted).name
        ]
        if len(matches) != 1:
            raise UserError(
                f"{len(matches) or 'No'} imports go by {wanted!r}. Give one of the ids that "
                "`flickr-assets import --list` shows."
            )
        shutil.rmtree(matches[0].rename(catalog.draft_folder(folder)))
        with suppress(OSError):
            matches[0].parent.rmdir()
    return matches[0].name


class _Batch:
    """The imports of one command, while they are drafts."""

    def __init__(
        self,
        connection: Connection,
        draft: Path,
        options: Options,
        earlier: list[Import],
        blocklist: Blocklist,
    ) -> None:
        self._connection, self._draft, self._options = connection, draft, options
        self._earlier, self._blocklist = earlier, blocklist
        self._known = {found.id: found for found in earlier}
        self._now = datetime.now(UTC).replace(tzinfo=None)
        self.directory = draft / f"{self._now:%Y%m%d-%H%M%S-%f}"
        self.reports: list[Report] = []

    def add(self, holding: Holding) -> None:
        options, digest = self._options, holding.digest()
        # How the bytes are decoded and dates read does not make them another file.
        meaning = replace(options, columns={}, dates=None, encoding=""), chosen_names(options)
        sources = read_sources(holding, options, self._connection, self._draft)
        for index, source in enumerate(sources):
            identity = text_digest(digest, index, meaning[0], sorted(meaning[1].items()))[:12]
            if known := self._known.get(identity):
                known.verify()
                self.reports.append(Report(source.label, known, is_repeat=True))
                continue
            found = Import(
                directory=self.directory / identity,
                file_name=_printable(holding.name),
                content_digest=digest,
                format=source.format,
                imported_at=self._now.isoformat(" ", "microseconds"),
                header=source.header,
                layout={},
            )
            notes = draft_import(self._connection, source, found, options)
            if found.row_count:
                self._name_group(found, holding)
            if self._blocklist:
                withhold(self._connection, found, self._blocklist)
            found.save()
            self._known[identity] = found
            self.reports.append(Report(source.label, found, notes=notes))

    def finish(self) -> None:
        """Refuse a command that would store no photo, and count the new photos of each import."""
        fresh = [report for report in self.reports if not report.is_repeat]
        for report in fresh:
            if not report.stored.row_count:
                shutil.rmtree(report.stored.directory)
        if fresh and not any(report.stored.row_count for report in self.reports):
            self.directory.rmdir()
            if not any(PURGED in report.stored.left_out for report in fresh):
                raise _nothing_left(fresh[0])
        if fresh := [report for report in fresh if report.stored.row_count]:
            for found in self._earlier:
                found.verify()
            self._count_new(fresh)

    def _count_new(self, fresh: list[Report]) -> None:
        ranked = [(-1, found) for found in self._earlier]
        ranked += enumerate(report.stored for report in fresh)
        ids = " union all ".join(
            f"select hash(photo_id) as photo, {rank} as rank from {_ids(found)}"
            for rank, found in ranked
        )
        slice_count = 1 + sum(found.row_count for _, found in ranked) // limits.IDS_AT_ONCE
        if slice_count > 1:
            hashes = self._draft / "hashes"
            self._connection.execute(f"copy ({ids}) to {literal(hashes)} (format parquet)")
            ids = f"from {parquet_table([hashes])}"
        for index in range(slice_count):
            in_slice = f"photo % {slice_count} = {index}"
            firsts = f"select min(rank) as rank from ({ids}) where {in_slice} group by photo"
            query = f"select rank, count(*) from ({firsts}) where rank >= 0 group by rank"
            for rank, count in self._connection.execute(query).fetchall():
                fresh[rank].new += count

    def photo_ids(self) -> set[str]:
        tables = [_ids(found) for found in self._known.values() if found.row_count]
        return {
            id for ids in tables for (id,) in self._connection.execute(f"from {ids}").fetchall()
        }

    def _name_group(self, found: Import, holding: Holding) -> None:
        options, is_export = self._options, found.format == "export"
        if options.group:
            found.whole_group, found.groups[options.group] = options.group, "pool"
        elif options.split_by and not found.groups:
            raise UserError(
                f"Column {options.split_by!r} of {holding.label} is empty. Name another."
            )
        elif not found.groups or (is_export and not options.split_tags):
            stem = _printable(holding.stem)
            for other in self._known.values():
                if stem in other.groups and other.content_digest != found.content_digest:
                    raise UserError(
                        f"{holding.label} would become the group {stem!r}, which a different file "
                        f"({other.file_name}) already is. Import it alone with --group: the same "
                        "id to add to that group, or another to keep them apart."
                    )
            found.whole_group = stem
            found.groups.setdefault(stem, "file")


def _ids(found: Import) -> str:
    photo_id = Layout(**found.layout).value("photo_id")
    return (
        f"(select {photo_id} as photo_id from {parquet_table(found.parts)} where left_out is null)"
    )


@contextmanager
def _drafting(folder: DataFolder) -> Iterator[Path]:
    """Hold the lock and a draft folder. A first import that fails leaves no trace."""
    try:
        places = [folder.settings_file, folder.root, *folder.root.parents]
        made = [path for path in places if not path.exists()]
        with ExitStack() as held:
            try:
                held.enter_context(folder.lock("import"))
            except FileNotFoundError:
                # A first import failed while this one waited, and took the folder away.
                held.enter_context(folder.lock("import"))
            draft, is_first = catalog.draft_folder(folder), not folder.exists
            try:
                draft.mkdir(parents=True)
                yield draft
            except BaseException:
                shutil.rmtree(draft, ignore_errors=True)
                if is_first and not any(path.is_file() for path in folder.raw.rglob("*")):
                    _unmake(folder, made)
                raise
            shutil.rmtree(draft)
    except (OSError, duckdb.IOException) as error:
        cause = write_fault(error)
        raise UserError(
            f"Cannot write to {folder.root}: {cause}. Nothing was imported. Free some space, or "
            "choose another folder with --data."
        ) from None


def _unmake(folder: DataFolder, made: list[Path]) -> None:
    locks = folder.root / "locks"
    ours = [*sorted(folder.raw.rglob("*"), reverse=True), folder.raw, folder.scratch]
    for path in [*ours, folder.root / "format.json", locks / "import", locks, *made]:
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()


def _checked(options: Options) -> Options:
    if sum(map(bool, (options.group, options.split_by, options.split_tags))) > 1:
        raise UserError("--group, --split-by and --split-tag each decide the groups. Give one.")
    if options.group is not None and not options.group.strip():
        raise UserError("--group is empty. Give the group an id, or leave the option out.")
    try:
        "".encode(options.encoding)
    except (LookupError, UnicodeError):
        raise UserError(f"{options.encoding!r} is no encoding. Try cp1252 or utf-16.") from None
    is_default = codecs.lookup(options.encoding).name == "utf-8"
    return replace(
        options,
        group=options.group and _printable(options.group.strip()),
        split_tags=tuple(sorted(options.split_tags)),
        encoding=Options.encoding if is_default else options.encoding,
    )


def _printable(name: str) -> str:
    """A file name or argument as valid text, whatever bytes the system gave for it."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _nothing_left(report: Report) -> UserError:
    reasons = report.stored.left_out
    counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    advice = "Check that it is the right file."
    if NO_SPLIT_TAG in reasons:
        advice = "Choose tags that its photos have."
    elif NOT_PUBLIC in reasons:
        advice = "Pass --include-private to take photos that are not public."
    cause = f"every row was left out ({counts})" if reasons else "it has no rows"
    return UserError(f"{report.label} gave no photos: {cause}. {advice}")
