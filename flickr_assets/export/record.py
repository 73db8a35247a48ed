"""What goes with the data: its dictionary, the credits for its photos, and a record to cite."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from flickr_assets.export.options import Options
from flickr_assets.export.policy import Treatment
from flickr_assets.export.views import SharedTable, Views
from flickr_assets.storage.database import Connection, literal

NOTICE = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."
_LIBRARIES = ("dagster", "duckdb", "numba", "numpy", "polars", "scipy")
_TREATMENTS: dict[Treatment, str] = {
    "kept": "kept",
    "user": "pseudonym",
    "photo": "pseudonym",
    "group": "kept, unless it names a person",
    "words": "kept, except words that name a person",
    "settings": "kept, except words that name a person",
    "left out": "left out",
}

ATTRIBUTIONS = """
    select photo_id, title, coalesce(user_name, user_id) as author,
        if(user_id is null, 'https://www.flickr.com/photo.gne?id=' || url_encode(photo_id),
            'https://www.flickr.com/photos/' || replace(url_encode(user_id), '%40', '@') || '/'
            || url_encode(photo_id)) as photo_url,
        licenses.name as license, licenses.url as license_url
    from photos semi join chosen_photos using (photo_id)
    left join users using (user_id) left join licenses using (license)
    order by photo_id
"""


def dictionary_query(tables: Mapping[str, SharedTable]) -> str:
    rows = [
        {
            "table": name,
            "column": column.name,
            "type": column.type,
            "description": column.description,
            "in_export": _TREATMENTS[column.treatment],
            "table_description": table.description,
        }
        for name, table in tables.items()
        for column in table.columns
    ]
    shape = json.dumps([dict.fromkeys(rows[0], "VARCHAR")])
    return f"select unnest(from_json({literal(json.dumps(rows))}, '{shape}'), recursive := true)"


def citable_record(
    connection: Connection, views: Views, options: Options, import_times: Sequence[str]
) -> dict[str, Any]:
    """The settings and versions are those that made the results, which today's may not be."""
    [(is_simulated, built_at, program, data_format)] = connection.execute(
        "select is_simulated, built_at, program_version, format_version from warehouse_info"
    ).fetchall()
    crawls = connection.execute(
        "select group_id, crawled_at::varchar, reported_count, distinct_count, is_truncated"
        f" from {views.sql('pool_completeness')} where crawled_at is not null order by group_id"
    ).fetchall()
    crawl_keys = ("group_id", "crawled_at", "reported_count", "distinct_count", "is_truncated")
    assets: dict[str, list[dict[str, Any]]] = {}
    for asset, code, settings, result_count in connection.execute(
        f"select asset, code_version, settings, count(*) from {views.sql('result_lineage')}"
        " where settings is not null group by all order by all"
    ).fetchall():
        made = {"code_version": code, "settings": json.loads(settings), "results": result_count}
        assets.setdefault(asset, []).append(made)

    sources = [
        f"{verb} {_span(times)}"
        for verb, times in (("crawled", [row[1] for row in crawls]), ("imported", import_times))
        if times
    ]
    noun = "Simulated data, not from Flickr" if is_simulated else "Flickr data"
    return {
        "citation": f"{', '.join([noun, *sources])}. Analysed with Flickr Assets {program} on "
        f"{built_at:%Y-%m-%d}.",
        "notice": NOTICE,
        "is_simulated": is_simulated,
        "exported_at": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}",
        "built_at": f"{built_at:%Y-%m-%d %H:%M:%S}",
        "options": asdict(options),
        "photos": {"exported": views.rows.photo_count, "left_out": views.rows.left_out_count},
        "versions": {"flickr-assets": program, "data_format": data_format},
        "installed_libraries": {name: version(name) for name in _LIBRARIES},
        "crawls": [dict(zip(crawl_keys, row, strict=True)) for row in crawls],
        "imported_at": sorted(set(import_times)),
        "assets": assets,
    }


def _span(times: Sequence[str]) -> str:
    first, last = min(times)[:10], max(times)[:10]
    return f"on {first}" if first == last else f"from {first} to {last}"
