"""Turns SQL files into steps. DuckDB gives each model's columns, and sqlglot their lineage."""

import re
from collections.abc import Sequence
from dataclasses import replace

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.sql.files import SqlFile
from flickr_assets.sql.lineage import column_sources, parse_query, tables_read, without_semicolon
from flickr_assets.storage.database import connect, identifier
from flickr_assets.storage.glossary import GLOSSARY
from flickr_assets.storage.steps import WAREHOUSE, Check, Step
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.tables import Column, Privacy, Table
from flickr_assets.tags import tag_macros_sql

RUN_MODEL = "flickr_assets.sql.running:run_model"


class ModelReader:
    """Reads each model after the models that it selects from."""

    def __init__(self, files: Sequence[SqlFile], declared: Sequence[Step]) -> None:
        self._files = files
        self._tables = {table.name: table for step in declared for table in step.tables}
        self._too_late = {
            t.name for step in declared if step.name == WAREHOUSE for t in step.tables
        }
        self._waiting: dict[str, SqlFile] = {}
        self._reading: list[str] = []
        self._steps = {step.name: step for step in declared}
        self._connection = connect()
        # A model that read a file would not turn stale when the file changed.
        self._connection.execute(f"{tag_macros_sql()} set enable_external_access = false")
        for table in self._tables.values():
            StoredTable(table).create_view(self._connection)

        taken = {*self._tables, *(step.name for step in declared)}
        for file in files:
            if file.layer == "checks":
                continue
            if not re.fullmatch(r"[a-z][a-z0-9_]*", file.name):
                self._refuse(file, "use only lower-case letters, digits and _ in its name")
            elif file.name in taken:
                self._refuse(file, "another table or asset has that name; rename the file")
            else:
                self._waiting[file.name] = file
                taken.add(file.name)

    def read(self) -> list[Step]:
        """The declared steps and the models, with the checks of `checks/` attached."""
        while self._waiting:
            self._visit(next(iter(self._waiting)))
        for file in self._files:
            if file.layer == "checks":
                try:
                    self._attach_check(file)
                except UserError as error:
                    self._refuse(file, str(error))
        self._connection.close()
        return list(self._steps.values())

    def _visit(self, name: str) -> None:
        file = self._waiting.pop(name)
        self._reading.append(name)
        try:
            self._steps[name] = self._model(file)
        except UserError as error:
            self._steps[name] = _broken_step(name, file, str(error))
        self._reading.pop()

    def _refuse(self, file: SqlFile, problem: str) -> None:
        name = f"refused_{_as_name(file.name)}"
        self._steps[name] = _broken_step(name, file, problem)

    def _bind(self, file: SqlFile) -> tuple[list[str], list[tuple[str, str]]]:
        """The tables that a file reads, and the names and types of the columns that it gives."""
        inputs = tables_read(parse_query(file.text))
        for name in inputs:
            if name in self._reading:
                raise UserError(f"models read each other: {' -> '.join([*self._reading, name])}")
            if name in self._waiting:
                self._visit(name)
            if name in self._steps and name not in self._tables:
                raise UserError(f"it reads {name}, which has to be corrected first")
            if name not in self._tables or name in self._too_late:
                raise UserError(f"it reads {name}, which is not a table that models can read")
        try:
            described = self._connection.execute(f"describe from ({without_semicolon(file.text)})")
            return inputs, [(row[0], row[1]) for row in described.fetchall()]
        except duckdb.PermissionException:
            raise UserError("a model reads tables, not files; give your rows as `values`") from None
        except duckdb.Error as error:
            raise UserError(str(error).partition("\n\n")[0]) from None

    def _model(self, file: SqlFile) -> Step:
        inputs, typed = self._bind(file)
        documented = [name[7:] for name, _ in file.header if name.startswith("column ")]
        for name in (*documented, *file.names("key"), *file.names("personal")):
            if name not in dict(typed):
                raise UserError(f"its header names the column {name}, which the query lacks")
        sources = column_sources(parse_query(file.text), {n: self._tables[n] for n in inputs})
        table = Table(
            file.name,
            file.field("description"),
            tuple(
                self._column(file, name, kind, sources.get(name.lower()), inputs)
                for name, kind in typed
            ),
            key=file.names("key"),
            # What a count(*) or a row number comes from.
            sources=tuple(
                f"{name}.{column}" for name in inputs for column in self._tables[name].key
            ),
            is_internal=file.field("internal") == "yes",
        )
        self._tables[file.name] = table
        StoredTable(table).create_view(self._connection)
        return Step(
            file.name,
            table.description,
            "your_models" if file.is_users else file.field("section") or file.layer,
            RUN_MODEL,
            tables=(table,),
            inputs=tuple(inputs),
            checks=_header_checks(file),
            query=without_semicolon(file.text),
        )

    def _column(
        self,
        file: SqlFile,
        name: str,
        kind: str,
        sources: tuple[str, ...] | None,
        inputs: list[str],
    ) -> Column:
        # Where sqlglot cannot follow a query, any input column may be behind any output column.
        upstream = [
            column
            for table in inputs
            for column in self._tables[table].columns
            if sources is None or f"{table}.{column.name}" in sources
        ]
        namesake = GLOSSARY.get(name) or next((c for c in upstream if c.name == name), None)
        description = file.field(f"column {name}") or (namesake.description if namesake else "")
        if name in file.names("personal"):
            privacy: Privacy = "personal"
        elif namesake and namesake.privacy != "none":
            privacy = namesake.privacy if kind == namesake.type else "personal"
        else:
            privacy = _inherited_privacy(name, kind, upstream)
        # Parquet would store a sum of integers as a floating-point number.
        kind = "BIGINT" if kind == "HUGEINT" else kind
        return Column(name, kind, description, sources or (), privacy)

    def _attach_check(self, file: SqlFile) -> None:
        makers = {table.name: step for step in self._steps.values() for table in step.tables}
        step = makers.get(file.field("table"))
        if step is None or step.is_per_group or step.name == WAREHOUSE:
            raise UserError("its header needs `-- table: NAME`, naming the model that it checks")
        if file.field("severity") not in ("", "warn", "error"):
            raise UserError("its severity must be `warn` or `error`")
        if _as_name(file.name) in (check.name for check in step.checks):
            raise UserError("that table has a check of that name; rename the file")

        def is_made_from_step(table: str) -> bool:
            return makers[table] is step or any(map(is_made_from_step, makers[table].all_inputs))

        inputs = [name for name in self._bind(file)[0] if makers[name] is not step]
        if later := next(filter(is_made_from_step, inputs), None):
            raise UserError(f"it reads {later}, which is made later; check that table instead")
        check = Check(
            _as_name(file.name),
            file.field("description"),
            without_semicolon(file.text),
            is_blocking=file.field("severity") != "warn",
        )
        self._steps[step.name] = replace(
            step, inputs=tuple(dict.fromkeys([*step.inputs, *inputs])), checks=(*step.checks, check)
        )


def _broken_step(name: str, file: SqlFile, problem: str) -> Step:
    return Step(
        name,
        file.field("description"),
        "your_models" if file.is_users else file.layer,
        RUN_MODEL,
        problem=f"{file.name}.sql: {problem.rstrip('.')}. Correct the file and run again.",
    )


def _inherited_privacy(name: str, kind: str, upstream: list[Column]) -> Privacy:
    """Text made from personal columns is personal; counts and other numbers are not."""
    marks = {column.privacy for column in upstream} - {"none"}
    is_place = any(column.name in ("latitude", "longitude") for column in upstream)
    if not marks or ("VARCHAR" not in kind and not is_place):
        return "none"
    is_renamed_id = len(marks) == 1 and kind == "VARCHAR" and name.endswith("_id")
    return marks.pop() if is_renamed_id else "personal"


def _header_checks(file: SqlFile) -> tuple[Check, ...]:
    table, key = identifier(file.name), [identifier(name) for name in file.names("key")]
    conditions = [value for name, value in file.header if name == "check"]
    checks = [
        Check(f"condition_{number}", condition, f"from {table} where not ({condition}\n)")
        for number, condition in enumerate(conditions, 1)
    ]
    if key:
        columns, nulls = ", ".join(key), " or ".join(f"{name} is null" for name in key)
        query = f"select {columns} from {table} group by all having count(*) > 1 or {nulls}"
        checks.insert(0, Check("key", f"Unique and never NULL: {file.field('key')}", query))
    return tuple(checks)


def _as_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower())
