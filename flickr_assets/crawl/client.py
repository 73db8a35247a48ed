"""The Flickr API client: the key, the budget, and what each kind of failure means."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus, urlencode

from pydantic_core import from_json

from flickr_assets.crawl.pacing import Limiter
from flickr_assets.crawl.shapes import Reply
from flickr_assets.crawl.transport import ATTEMPTS, Hiccup, Transport
from flickr_assets.errors import UserError
from flickr_assets.settings.crawl import KEY_VARIABLE, CrawlSettings, is_loopback
from flickr_assets.storage.folder import DataFolder

_KEY_PAGE = "https://www.flickr.com/services/apps/create/"

Arguments = Mapping[str, str | int]

# For each method: the key that its reply must hold, and the codes that refuse only the item asked
# about, as not found or not viewable.
_METHODS: dict[str, tuple[str, set[int]]] = {
    "groups.getInfo": ("group", {1, 2}),
    "groups.pools.getPhotos": ("photos", {1, 2, 3}),
    "groups.search": ("groups", {1}),
    "people.getInfo": ("person", {1, 5}),
    "people.getPublicGroups": ("groups", {1, 5}),
    "people.getPublicPhotos": ("photos", {1, 5}),
    "photos.getAllContexts": ("pool", {1}),
    "photos.search": ("photos", {1, 2, 3, 4, 18, 20}),
    "urls.lookupGroup": ("group", {1, 2}),
}
_BAD_KEY = 100
_BAD_REQUEST = {95, 96, 97, 98, 99, 111, 112, 114, 115, 116}
_SEARCH_DOWN = 10
# One broken group or user fails two calls at most. More in a row are an outage.
_OUTAGE_CALLS = 4
_SHORTEST_KEY = 8


class Unavailable(UserError):
    """One call cannot be answered for now. Others may be."""


class Halt(UserError):
    """No further call can succeed."""


class BudgetSpent(Exception):
    """The crawl has made all the calls that it was allowed."""


@dataclass(frozen=True)
class Answer:
    body: bytes
    content: dict[str, Any]
    reply: Reply


def api_key(folder: DataFolder, settings: CrawlSettings) -> str:
    """The user's key, if this folder may be crawled with it."""
    if folder.is_simulated and not is_loopback(settings.api_url):
        raise Halt(
            f"{folder.root} holds simulated data, which never mixes with Flickr's. Refresh it "
            "with `flickr-assets demo`, or name another folder with --data."
        )
    if key := os.environ.get(KEY_VARIABLE, "").strip():
        return key
    raise Halt(
        f"Crawling needs a Flickr API key in {KEY_VARIABLE}. Members with a Pro account can "
        f"create one at {_KEY_PAGE}\nWithout a key, `flickr-assets demo` shows the product on "
        "simulated data, and `flickr-assets import` takes files that you hold."
    )


def read_answer(method: str, body: bytes) -> Answer:
    """A reply that is an answer or a refusal of the item. Any other raises."""
    try:
        content = from_json(body, allow_inf_nan=False)
        reply = Reply.model_validate(content)
    except ValueError:
        raise Hiccup("a reply that is not the JSON asked for") from None
    needed, own_codes = _METHODS[method]
    if not reply.is_refusal:
        if getattr(reply, needed) is None:
            raise Hiccup(f"a reply without `{needed}`")
    elif reply.code not in own_codes:
        raise _failure(method, reply)
    return Answer(body, content, reply)


def _failure(method: str, reply: Reply) -> Exception:
    said = f"code {reply.code}, {reply.message[:200]!r}"
    if reply.code == _BAD_KEY:
        return Halt(
            f"Flickr refused the key in {KEY_VARIABLE} ({said}). Check it, or create another at "
            f"{_KEY_PAGE}\nWhat was fetched is kept, and the next crawl goes on from there."
        )
    if reply.code in _BAD_REQUEST:
        return Halt(
            f"Flickr rejected flickr.{method} ({said}). Check the setting crawl.api_url; if it "
            "is right, please report this as a bug. What was fetched is kept."
        )
    if 0 < (reply.code or 0) < min(_BAD_REQUEST) and reply.code != _SEARCH_DOWN:
        return Unavailable(f"Flickr refused flickr.{method} ({said}). Try again later.")
    return Hiccup(said)


class Client:
    def __init__(
        self, folder: DataFolder, settings: CrawlSettings, budget: int | None = None
    ) -> None:
        self._key = api_key(folder, settings)
        self._url = settings.api_url
        # Flickr counts a key's calls together, under whichever of its host names they arrive.
        endpoint = self._url if is_loopback(self._url) else "flickr"
        self._transport = Transport(settings, Limiter(settings.calls_per_hour, self._key, endpoint))
        self._budget = budget
        self._failures_in_a_row = 0
        self.call_count = 0

    def close(self) -> None:
        self._transport.close()

    def call(self, method: str, arguments: Arguments) -> Answer:
        """Ask `flickr.<method>`. Raises `Unavailable`, `Halt` or `BudgetSpent`."""
        fixed = {"api_key": self._key, "format": "json", "nojsoncallback": 1}
        url = f"{self._url}?{urlencode({'method': f'flickr.{method}', **arguments, **fixed})}"
        try:
            answer = self._transport.retry(lambda: self._attempt(method, url))
        except Hiccup as hiccup:
            self._failures_in_a_row += 1
            failure = Halt if self._failures_in_a_row >= _OUTAGE_CALLS else Unavailable
            raise failure(
                f"flickr.{method} failed {ATTEMPTS} times ({hiccup}). Check the connection and "
                "try again later; what was fetched is kept."
            ) from None
        self._failures_in_a_row = 0
        return answer

    def _attempt(self, method: str, url: str) -> Answer:
        if self._budget is not None and self.call_count >= self._budget:
            raise BudgetSpent
        self.call_count += 1
        response, body = self._transport.get(url)
        if not response.is_success:
            raise Hiccup(f"HTTP {response.status_code}")
        if len(self._key) >= _SHORTEST_KEY:
            # A server may quote the request back.
            for spelling in {self._key, quote_plus(self._key)}:
                body = body.replace(spelling.encode(), b"...")
        return read_answer(method, body)
