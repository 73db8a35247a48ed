"""Spacing requests evenly, across every process and data folder of this user."""

import os
import time
from pathlib import Path

from filelock import FileLock

from flickr_assets.storage.files import text_digest

LONGEST_PAUSE = 900.0


class Limiter:
    """Keeps the earliest time of the next request in a file, so that restarts honour it too."""

    def __init__(self, per_hour: int, *shared_by: str) -> None:
        """Limiters with the same `shared_by` share one rate. A rate of 0 is no limit."""
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        self._path = state / "flickr-assets" / f"next-request-{text_digest(*shared_by)}"
        self._lock = FileLock(self._path.with_suffix(".lock"))
        self._interval = 3600 / per_hour if per_hour else 0.0

    def wait(self) -> None:
        """Return when one request may be sent."""
        while self._interval:
            with self._lock:
                delay = self._delay()
                if delay <= 0:
                    self._path.write_text(repr(time.time() + self._interval))
                    return
            time.sleep(delay)

    def pause(self, seconds: float) -> None:
        """Hold back every request that shares this limiter."""
        seconds = min(seconds, LONGEST_PAUSE)
        if not self._interval:
            time.sleep(seconds)
            return
        with self._lock:
            self._path.write_text(repr(time.time() + max(seconds, self._delay())))

    def _delay(self) -> float:
        try:
            delay = float(self._path.read_text()) - time.time()
        except FileNotFoundError:
            return 0.0
        except ValueError:
            delay = float("inf")
        if delay <= max(LONGEST_PAUSE, self._interval):
            return delay
        # The clock was set back, or a writer was killed: one interval from now is safe.
        self._path.write_text(repr(time.time() + self._interval))
        return self._interval
