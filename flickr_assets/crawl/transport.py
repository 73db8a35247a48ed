"""Paced HTTP requests with retries, for the API and the image host alike."""

import logging
import re
import time
from collections.abc import Callable
from typing import TypeVar

import httpx

from flickr_assets import __version__
from flickr_assets.crawl.pacing import Limiter
from flickr_assets.crawl.shapes import number
from flickr_assets.settings.crawl import CrawlSettings, is_loopback

ATTEMPTS = 8
# Twenty times a full page, and within the longest line that DuckDB reads.
LARGEST_REPLY = 15_000_000

Result = TypeVar("Result")


class Hiccup(Exception):
    """A failure that asking again may cure. The message never holds a URL, and so no key."""


class Throttled(Hiccup):
    def __init__(self, seconds: int) -> None:
        super().__init__("HTTP 429, too many requests")
        self.seconds = seconds


def _hide_key(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"api_key=[^&\s]*", "api_key=...", record.getMessage()), ()
    return True


# httpx logs the URL of every request, and Flickr takes the key nowhere else.
logging.getLogger("httpx").addFilter(_hide_key)


class Transport:
    def __init__(self, settings: CrawlSettings, limiter: Limiter) -> None:
        self._settings, self._limiter = settings, limiter
        # No redirect is followed and no proxy stands before loopback: both would pass the key on.
        self._http = httpx.Client(
            headers={"User-Agent": f"flickr-assets/{__version__} (analysis of Flickr groups)"},
            timeout=settings.timeout_seconds,
            trust_env=not is_loopback(settings.api_url),
        )

    def close(self) -> None:
        self._http.close()

    def retry(self, attempt: Callable[[], Result]) -> Result:
        """Repeat an attempt, with doubling waits, until it raises no `Hiccup` or too many."""
        for retry in range(ATTEMPTS - 1):
            wait = self._settings.retry_seconds * 2**retry
            try:
                return attempt()
            except Throttled as throttled:
                self._limiter.pause(max(throttled.seconds, 4 * wait))
            except Hiccup:
                time.sleep(wait)
        return attempt()

    def get(self, url: str) -> tuple[httpx.Response, bytes]:
        """One request, in its turn. A broken connection or a busy server raises `Hiccup`."""
        self._limiter.wait()
        body = bytearray()
        try:
            with self._http.stream("GET", url) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > LARGEST_REPLY:
                        raise Hiccup(f"a reply of more than {LARGEST_REPLY // 10**6} MB")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Hiccup(f"no reply, {type(error).__name__}") from None
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise Throttled(number(response.headers.get("Retry-After")) or 0)
        if response.is_server_error:
            raise Hiccup(f"HTTP {response.status_code}")
        return response, bytes(body)
