"""Finds SQL files, the project's and the user's, and reads their comment headers."""

import re
from dataclasses import dataclass
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

from flickr_assets.storage.folder import DataFolder

_FIELD = re.compile(
    r"(?:(key|check|personal|table|severity|section|internal)|column\s+([^\s:]+))\s*:\s*(.*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SqlFile:
    name: str
    layer: str
    """`staging`, `marts` or `models` for a model, and `checks` for a check."""
    is_users: bool
    text: str

    @property
    def header(self) -> list[tuple[str, str]]:
        """The header's fields in order. Lines before the first field are the `description`."""
        fields = [["description", ""]]
        lines = filter(None, map(str.strip, self.text.splitlines()))
        for line in takewhile(lambda line: line.startswith("--"), lines):
            if field := _FIELD.fullmatch(line[2:].strip()):
                keyword, column, value = field.groups()
                fields.append([keyword.lower() if keyword else f"column {column}", value])
            else:
                fields[-1][1] += f" {line[2:].strip()}"
        return [(name, value.strip()) for name, value in fields]

    def field(self, name: str) -> str:
        return dict(self.header).get(name, "")

    def names(self, field: str) -> tuple[str, ...]:
        return tuple(name.strip() for name in self.field(field).split(",") if name.strip())


def _project_directory(name: str) -> Path:
    return Path(str(files("dbt_like_sql") / name))


def _belongs(path: Path) -> bool:
    """Subfolders count, except that of the checks, and hidden ones such as editors leave."""
    return path.parts[0] != "checks" and not any(part.startswith(".") for part in path.parts)


def sql_files(folder: DataFolder) -> list[SqlFile]:
    places = [(_project_directory(layer), layer, False) for layer in ("staging", "marts", "checks")]
    places += [(folder.models, "models", True), (folder.models / "checks", "checks", True)]
    return [
        SqlFile(path.stem, layer, is_users, path.read_text("utf-8-sig", errors="replace"))
        for directory, layer, is_users in places
        for path in sorted(directory.rglob("[!.]*.[sS][qQ][lL]"))
        if path.is_file() and _belongs(path.relative_to(directory))
    ]


def warehouse_macros() -> str:
    paths = sorted(_project_directory("macros").glob("*.sql"))
    return "".join(f"{path.read_text('utf-8')}\n;" for path in paths)
