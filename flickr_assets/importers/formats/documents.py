"""JSON and JSON Lines: parses them within the limits, and gives each photo's record a row."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.columns import (
    USUAL_NAMES,
    chosen_names,
    match_columns,
    require_columns,
)
from flickr_assets.importers.entries import Entry, not_text
from flickr_assets.importers.formats import shapes
from flickr_assets.importers.options import Options
from flickr_assets.importers.source import Row, Source, source_of_rows

JSON_LINES = {".jsonl", ".ndjson"}

# The fields are picked out, since records differ in their keys. `record` keeps all as received.
_HEADER = [*USUAL_NAMES, "record"]
_COLUMNS = {name: position for position, name in enumerate(USUAL_NAMES)}
# Without `nojsoncallback`, Flickr wraps a reply in a function call.
_BETWEEN_DOCUMENTS = re.compile(r"(?:\s+|\ufeff|jsonFlickrApi\(|\);?)*+")


def read_documents(
    label: str, entries: list[Entry], options: Options, is_lone: bool
) -> list[Source]:
    """Of a folder or a zip, the files that describe no photo are passed over."""
    chosen = chosen_names(options)

    @cache
    def keys_by_field(keys: tuple[str, ...]) -> dict[str, str]:
        return {field: keys[found[0]] for field, found in match_columns(keys, chosen).items()}

    def records() -> Iterator[tuple[str, shapes.Record]]:
        for entry in entries:
            for place, document in _documents(entry, options.encoding):
                found = shapes.records_in(document, entry.label, is_lone)
                for number, record in enumerate(found, 1):
                    where = [place] * bool(place) + [f"record {number}"] * (len(found) > 1)
                    if not is_lone:
                        where.insert(0, repr(str(entry.name)))
                    yield ", ".join(where) or "record 1", record

    profiles = [entry for entry in entries if entry.name.name == shapes.EXPORT_PROFILE]
    profile = next((found for e in profiles for _, found in _documents(e, options.encoding)), None)

    def rows() -> Iterator[Row]:
        seen_keys: dict[str, None] = {}
        seen_fields: set[str] = set()
        for place, record in records():
            flat = shapes.flattened(record, profile)
            keys = keys_by_field(tuple(flat))
            if "photo_id" not in keys and not is_lone:
                continue
            if not seen_keys or not keys.keys() <= seen_fields:
                seen_keys |= dict.fromkeys(flat)
                seen_fields |= keys.keys()
            fields = {field: flat[key] for field, key in keys.items()}
            fields["record"] = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            for placed in shapes.in_each_group(fields, None if "group_id" in chosen else record):
                yield place, [_as_text(placed.get(name)) for name in _HEADER]
        if seen_keys:
            require_columns(label, list(seen_keys), chosen, seen_fields)

    first = next(rows(), None)
    if first is None and not is_lone:
        return []
    is_export = first is not None and shapes.is_export(json.loads(str(first[1][-1])))
    return [source_of_rows(label, "export" if is_export else "json", _HEADER, rows, (), _COLUMNS)]


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return str(value) if type(value) is int else json.dumps(value, ensure_ascii=False)


def _documents(entry: Entry, encoding: str) -> Iterator[tuple[str, Any]]:
    if entry.suffix in JSON_LINES:
        for number, line in enumerate(entry.lines(encoding, limits.JSON_BYTES), 1):
            for document in _parsed(entry.label, line, number):
                yield f"line {number}", document
        return
    with entry.open() as stream:
        content = stream.read(limits.MEGABYTE)
        if len(content) == limits.MEGABYTE:
            content += stream.read(limits.JSON_BYTES)
    if len(content) > limits.JSON_BYTES:
        raise UserError(
            f"{entry.label} is over the limit of {limits.JSON_BYTES // limits.MEGABYTE} MB for one "
            "JSON file. Write one photo a line and name it .jsonl, which has no such limit."
        )
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise not_text(entry.label, encoding) from None
    for number, document in enumerate(_parsed(entry.label, text, 1), 1):
        yield f"document {number}" if number > 1 else "", document


_DECODER = json.JSONDecoder(strict=False)


def _parsed(label: str, text: str, first_line: int) -> Iterator[Any]:
    """Each JSON value in a text."""
    if len(text) > limits.JSON_VALUES and sum(map(text.count, ",[{")) > limits.JSON_VALUES:
        raise UserError(
            f"{label} has over {limits.JSON_VALUES:,} values in one JSON document, which is the "
            "limit. Write one photo a line and name it .jsonl."
        )
    may_be_deep = text.count("[") + text.count("{") > limits.JSON_DEPTH
    end = 0
    try:
        while (start := _BETWEEN_DOCUMENTS.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            document, end = _DECODER.raw_decode(text, start)
            if may_be_deep and _is_too_deep(document):
                raise RecursionError
            yield document
    except RecursionError:
        raise UserError(
            f"{label} nests deeper than the limit of {limits.JSON_DEPTH} levels. Flickr's files "
            "nest five or so: check that it is the right file."
        ) from None
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise UserError(
            f"{label}, line {line}, is not valid JSON ({getattr(error, 'msg', 'a huge number')}). "
            "Correct it, or get the file again if it was cut short."
        ) from None


def _is_too_deep(document: Any) -> bool:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(limits.JSON_DEPTH):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        if not (
            level := [child for row in children for child in row if type(child) in (dict, list)]
        ):
            return False
    return True
