"""Reads `settings.toml`, and words its mistakes."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from flickr_assets.errors import UserError
from flickr_assets.settings import Settings


def read_settings(path: Path) -> Settings:
    """The settings in a file, or the defaults where there is no file."""
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid UTF-8 TOML: {error}. Correct the file.") from None
    except ValidationError as error:
        mistakes = "; ".join(
            f"{'.'.join(map(str, found['loc']))}: "
            + ("unknown setting" if found["type"] == "extra_forbidden" else _reworded(found["msg"]))
            for found in error.errors()
        )
        raise UserError(
            f"{path}: {mistakes}. Correct the file; `flickr-assets settings` lists every setting."
        ) from None


def _reworded(message: str) -> str:
    """Pydantic speaks of Python, and the file is TOML."""
    return message.removeprefix("Value error, ").replace("tuple", "list")
