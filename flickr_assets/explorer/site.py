"""Draws the site's files from the warehouse."""

from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

import polars as pl
from jinja2 import Environment, StrictUndefined

from flickr_assets.errors import UserError
from flickr_assets.explorer import encoding, search_index
from flickr_assets.explorer.links import group_page
from flickr_assets.explorer.pages import GROUP, HOME, OVERVIEWS, PACKAGE, Page
from flickr_assets.explorer.pictures import Pictures
from flickr_assets.explorer.publishing import publish
from flickr_assets.storage.database import Connection, bound_memory, literal, open_warehouse
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder

# Queries run once for this many groups, which bounds both their number and their memory.
_BATCH = 128


def write_static_site(
    folder: DataFolder, out: Path, *, include_private: bool = False
) -> dict[str, Path]:
    """Write a site that needs nothing else. Returns its files by name."""
    pictures = Pictures(folder, is_published=True)
    with bound_memory(open_warehouse(folder), folder) as warehouse:
        if not include_private:
            _refuse_private(warehouse)

        def contents() -> Iterator[tuple[str, bytes]]:
            yield from _Site(warehouse, pictures).files()
            yield from ((name, path.read_bytes()) for name, path in pictures.files.items())

        return publish(out, contents())


def write_served_site(folder: DataFolder) -> dict[str, Path]:
    """Write the folder's own site. Returns its files by name; images stay where they are kept."""
    pictures = Pictures(folder, is_published=False)
    with bound_memory(open_warehouse(folder), folder) as warehouse:
        written = publish(folder.site, _Site(warehouse, pictures).files())
    return written | pictures.files


def _refuse_private(warehouse: Connection) -> None:
    # Leaving such photos out would not do, since their tags are in labels and in search.
    [(count,)] = warehouse.execute("select count(*) from photos where not is_public").fetchall()
    if count:
        raise UserError(
            f"The warehouse holds photos that are not public ({count:,}), and a site would show "
            "them or their tags. Add --include-private to write it anyway, or drop --out to "
            "explore on this machine alone."
        )


class _Site:
    def __init__(self, warehouse: Connection, pictures: Pictures) -> None:
        self._warehouse = warehouse
        self._pictures = pictures
        analysed = "select group_id, name from groups where is_partition order by group_id"
        self._names = dict(warehouse.execute(analysed).fetchall())
        self._pages = {group_id: group_page(group_id) for group_id in self._names}
        about = "select is_simulated, built_at from warehouse_info"
        [(is_simulated, built_at)] = warehouse.execute(about).fetchall()
        self._template = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True
        ).from_string(
            (PACKAGE / "page.html").read_text(encoding="utf-8"),
            {
                "overviews": OVERVIEWS,
                "is_simulated": is_simulated,
                "built_at": built_at,
                # Keeps a web host's cache from mixing the tables of two builds.
                "version": text_digest(built_at)[:8],
            },
        )

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield from _assets(PACKAGE / "static", "assets")
        yield from ((name, text.encode()) for name, text in self._texts())

    def _texts(self) -> Iterator[tuple[str, str]]:
        yield from search_index.search_scripts(self._warehouse)
        for page in OVERVIEWS:
            scripts = [
                encoding.table_script(name, sql, encoding.whole(self._read(sql, "true")))
                for name, sql in page.queries.items()
            ]
            yield from self._page(page, page.name, page.title, scripts)
        group_ids = list(self._names)
        for start in range(0, len(group_ids), _BATCH):
            yield from self._groups(group_ids[start : start + _BATCH])

    def _groups(self, group_ids: list[str]) -> Iterator[tuple[str, str]]:
        batch = f"group_id between {literal(group_ids[0])} and {literal(group_ids[-1])}"
        rows = f"{batch} and group_id in (select group_id from groups where is_partition)"
        tables = {
            name: encoding.by_group(self._read(sql, rows, linking="other_group_id"))
            for name, sql in GROUP.queries.items()
        }
        for group_id in group_ids:
            scripts = [
                encoding.table_script(name, sql, tables[name].get(group_id, "{}"), group_id)
                for name, sql in GROUP.queries.items()
            ]
            stem = self._pages[group_id].removesuffix(".html")
            yield from self._page(GROUP, stem, self._names[group_id] or group_id, scripts)

    def _read(self, sql: str, rows: str, linking: str = "group_id") -> pl.DataFrame:
        """A query's rows. Columns that only the site needs begin with an underscore."""
        frame = pl.DataFrame(self._warehouse.sql(sql.replace("$rows", rows)))
        if "image_url" in frame.columns:
            frame = self._pictures.add_to(frame)
        if linking in frame.columns:
            page = pl.col(linking).replace_strict(self._pages, default=None, return_dtype=pl.String)
            frame = frame.with_columns(_page=page)
        return frame

    def _page(
        self, page: Page, stem: str, title: str, scripts: list[str]
    ) -> Iterator[tuple[str, str]]:
        tables = f"tables/{stem}.js"
        yield tables, "".join(scripts)
        data = [tables, search_index.INDEX] if page is HOME else [tables]
        yield f"{stem}.html", self._template.render(page=page, title=title, data=data)


def _assets(source: Traversable, name: str) -> Iterator[tuple[str, bytes]]:
    if source.is_file():
        yield name, source.read_bytes()
    else:
        for child in source.iterdir():
            yield from _assets(child, f"{name}/{child.name}")
