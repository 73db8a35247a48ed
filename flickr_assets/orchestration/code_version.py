"""A step's code version: a digest of its declaration, its module and all that this imports."""

import re
from functools import cache
from pathlib import Path

from flickr_assets.storage.files import text_digest
from flickr_assets.storage.steps import Step

_ROOT = Path(__file__).parents[2]

# A pattern is twenty times quicker than parsing, and the project's imports are all absolute.
_IMPORT = re.compile(r"^\s*from (flickr_assets[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def code_version(step: Step) -> str:
    shapes = [(t.name, t.key, [(c.name, c.type) for c in t.columns]) for t in step.tables]
    module = step.function.partition(":")[0]
    return text_digest(source_digest(module), shapes, step.query, step.checks, step.problem)


@cache
def source_digest(module: str) -> str:
    digests: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in digests:
            digests[name], imported = _read(name)
            waiting.extend(imported)
    return text_digest(sorted(digests.items()))


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """A module's digest and what it imports. A name that is no module has neither."""
    base = _ROOT.joinpath(*module.split("."))
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    # The top package imports everything, lazily, and holds nothing that a result depends on.
    if module == "flickr_assets" or not path.is_file():
        return "", []
    source = path.read_text("utf-8")
    imported = []
    for parent, names in _IMPORT.findall(source):
        imported += [parent, *(f"{parent}.{name}" for name in re.findall(r"\b[a-z]\w*", names))]
    return text_digest(source), imported


def package_digest() -> str:
    """A digest of all the project's Python code."""
    paths = sorted((_ROOT / "flickr_assets").rglob("*.py"))
    return text_digest([path.read_text("utf-8") for path in paths])
