"""Tables as scripts. A page opened from a file may load a script, but may not fetch JSON."""

import json

import polars as pl

_KEY = "group_id"


def whole(frame: pl.DataFrame) -> str:
    """A table as JSON, column by column."""
    return _columns_by(frame.with_columns(_whole=pl.lit("")), "_whole").get("", "{}")


def by_group(frame: pl.DataFrame) -> dict[str, str]:
    """Each group's rows as JSON, column by column and without the group's id."""
    return _columns_by(frame, _KEY)


def table_script(name: str, sql: str, columns: str, group_id: str | None = None) -> str:
    """The call that `static/tables.js` answers."""
    conditions = {} if group_id is None else {_KEY: group_id}
    return f"addTable({json.dumps(name)},{json.dumps(sql)},{json.dumps(conditions)},{columns});\n"


def _columns_by(frame: pl.DataFrame, key: str) -> dict[str, str]:
    """Text and times repeat, so each distinct value is written once and rows hold its number."""
    frame = frame.with_columns(
        pl.col(pl.Date).dt.to_string(), pl.col(pl.Datetime).dt.to_string("%Y-%m-%d %H:%M:%S")
    )
    lists, fields = [], []
    for name, kind in frame.drop(key).schema.items():
        column = pl.col(name)
        if kind == pl.String:
            distinct = f"{name} values"
            lists += [column.rank("dense"), column.drop_nulls().unique().sort().alias(distinct)]
            fields.append(pl.struct(codes=column, values=distinct).alias(name))
        else:
            lists.append(column)
            fields.append(column)
    groups = frame.group_by(key).agg(lists)
    return dict(groups.select(key, pl.struct(fields).struct.json_encode()).iter_rows())
