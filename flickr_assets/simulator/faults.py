"""The ways in which Flickr goes wrong, and the choice of which requests they strike."""

import random
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

IMAGE = "image"
"""Stands for the method in requests to the image host, whose one argument is `photo_id`."""


class Fault(StrEnum):
    # Of any request.
    HTTP_429 = auto()
    HTTP_500 = auto()
    HTTP_502 = auto()
    HTTP_504 = auto()
    TIMEOUT = auto()
    RESET = auto()
    NO_REPLY = auto()
    CUT_OFF = auto()
    """The connection closes half-way through the body."""
    CORRUPT = auto()
    """Status 200 and a complete reply, which holds half of the JSON or JPEG."""
    HTML = auto()
    # Of the API.
    XML = auto()
    CODE_105 = auto()
    CODE_201 = auto()
    CODE_0 = auto()
    KEY_EXPIRED = auto()
    LOGIN_REQUIRED = auto()
    """Code 99, one of those that no retry can cure."""
    NOT_FOUND = auto()
    """Code 1, whatever the method was asked about."""
    # Of photo listings.
    EMPTY_TOTAL = auto()
    SHORT_PAGE = auto()
    EMPTY_PAGE = auto()
    # Of photos.search.
    SEARCH_DOWN = auto()
    # Of the image host.
    PLACEHOLDER = auto()
    GREYSCALE = auto()
    HTTP_403 = auto()
    HTTP_404 = auto()
    HTTP_410 = auto()

    def can_strike(self, method: str) -> bool:
        if self in _OF_ANY:
            return True
        if self in _OF_IMAGES:
            return method == IMAGE
        if self in _OF_LISTINGS:
            return method.endswith(("Photos", "photos.search"))
        if self is Fault.SEARCH_DOWN:
            return method.endswith("photos.search")
        return method != IMAGE


_OF_ANY = (
    *(Fault.HTTP_429, Fault.HTTP_500, Fault.HTTP_502, Fault.HTTP_504),
    *(Fault.TIMEOUT, Fault.RESET, Fault.NO_REPLY, Fault.CUT_OFF, Fault.CORRUPT, Fault.HTML),
)
_OF_LISTINGS = (Fault.EMPTY_TOTAL, Fault.SHORT_PAGE, Fault.EMPTY_PAGE)
_OF_IMAGES = (Fault.PLACEHOLDER, Fault.GREYSCALE, Fault.HTTP_403, Fault.HTTP_404, Fault.HTTP_410)

TRANSIENT = (
    *_OF_ANY,
    *_OF_LISTINGS,
    *(Fault.XML, Fault.CODE_105, Fault.CODE_201, Fault.CODE_0, Fault.SEARCH_DOWN),
)
"""The faults that asking again can cure."""


@dataclass
class _Injection:
    fault: Fault
    method: str
    arguments: dict[str, str]
    spared: int
    remaining: float


class Faults:
    """Decides which requests fail. Injected faults come before random ones."""

    def __init__(self) -> None:
        self.hang_seconds = 0.2
        """How long a TIMEOUT keeps silent before it hangs up, unless the client does so first."""
        self._lock = threading.Lock()
        self.clear()

    def clear(self) -> None:
        self._injections: list[_Injection] = []
        self.at_random(0)

    def inject(
        self,
        fault: Fault,
        method: str = "",
        *,
        times: float = 1,
        after: int = 0,
        **arguments: object,
    ) -> None:
        """Spare `after` matching requests, then strike `times` of them (`math.inf` for all).

        A request matches if its method ends with `method` and it has the given arguments.
        """
        wanted = {name: str(value) for name, value in arguments.items()}
        self._injections.append(_Injection(Fault(fault), method, wanted, after, times))

    def at_random(self, rate: float, kinds: Sequence[Fault] = TRANSIENT, seed: int = 0) -> None:
        """Strike a share of all requests. Which ones does not depend on their order."""
        self._rate, self._kinds, self._seed = rate, kinds, seed
        self._attempts: Counter[str] = Counter()

    def choose(self, method: str, arguments: Mapping[str, str]) -> Fault | None:
        with self._lock:
            return self._injected(method, arguments) or self._random(method, arguments)

    def _injected(self, method: str, arguments: Mapping[str, str]) -> Fault | None:
        for injection in self._injections:
            if (
                injection.remaining > 0
                and method.endswith(injection.method)
                and injection.fault.can_strike(method)
                and injection.arguments.items() <= arguments.items()
            ):
                if not injection.spared:
                    injection.remaining -= 1
                    return injection.fault
                injection.spared -= 1
        return None

    def _random(self, method: str, arguments: Mapping[str, str]) -> Fault | None:
        if not self._rate:
            return None
        request = repr((self._seed, method, sorted(arguments.items())))
        self._attempts[request] += 1
        luck = random.Random(f"{request} {self._attempts[request]}")
        possible = [fault for fault in self._kinds if fault.can_strike(method)]
        return luck.choice(possible) if possible and luck.random() < self._rate else None
