"""An exception, in words for a user and in a form that can leave a worker process."""

import sqlite3
import traceback
from dataclasses import dataclass

import duckdb

from flickr_assets.errors import UserError


@dataclass(frozen=True)
class Failure:
    message: str
    trace: str = ""
    """Where an unexpected exception came from."""

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        is_expected = isinstance(error, UserError)
        return cls(
            explain(error), "" if is_expected else "".join(traceback.format_exception(error))
        )


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError | duckdb.IOException | sqlite3.OperationalError):
        return f"{error}. Check the disk's free space and the folder's permissions, and run again."
    return f"{type(error).__name__}: {error}"
