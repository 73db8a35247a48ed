"""The HTTP server on loopback: the API endpoint and the image host."""

import re
import secrets
import select
import socket
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from flickr_assets.simulator import drawing, replies
from flickr_assets.simulator.api import Api, Quirks, Refusal
from flickr_assets.simulator.faults import IMAGE, Fault, Faults
from flickr_assets.simulator.listing import IMAGE_SIZES, image_url
from flickr_assets.simulator.replies import Reply
from flickr_assets.simulator.world import World

_API_PATH = "/services/rest/"
_IMAGE_PATH = re.compile(r"/\d+/(\d+)_\w+\.jpg")


@dataclass(frozen=True)
class Call:
    method: str
    """In full, as `flickr.groups.getInfo`, or `faults.IMAGE`."""
    arguments: dict[str, str]
    """Without the key."""
    fault: Fault | None
    at: float
    """Unix seconds on the real clock."""
    user_agent: str


class SimulatedFlickr(ThreadingHTTPServer):
    """A running simulator. `world`, `faults`, `quirks` and `quota` can be changed at any time."""

    request_queue_size = 128

    def __init__(self, world: World, quirks: Quirks, port: int, api_key: str) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.world = world
        self.quirks = quirks
        self.api_key = api_key
        self.image_host = f"http://127.0.0.1:{self.server_port}"
        self.api_url = self.image_host + _API_PATH
        self.faults = Faults()
        self.quota: int | None = None
        """API calls after which the key is disabled."""
        self.calls: list[Call] = []
        self.image_calls: list[Call] = []
        self.connections: set[socket.socket] = set()
        # Replies are kept, so that a benchmark can time a client against a server that only sends.
        self._answer = lru_cache(maxsize=512)(self._fresh_answer)
        self._api = lru_cache(maxsize=1)(lambda state: Api(state[0], state[1], self.image_host))

    def respond(self, target: str, user_agent: str) -> tuple[Reply, Fault | None]:
        """The reply to a request, and the fault that struck it."""
        url = urlsplit(target)
        if url.path.rstrip("/") == _API_PATH.rstrip("/"):
            arguments = dict(parse_qsl(url.query))
            has_key = arguments.pop("api_key", None) == self.api_key
            fault = self._log(self.calls, arguments.get("method", ""), arguments, user_agent)
            if self.quota is not None and len(self.calls) > self.quota:
                fault = Fault.KEY_EXPIRED
            return replies.spoil(self._api_reply(arguments, has_key), fault), fault
        if image := _IMAGE_PATH.fullmatch(url.path):
            fault = self._log(self.image_calls, IMAGE, {"photo_id": image[1]}, user_agent)
            reply = self._image_reply(url.path, image[1], is_grey=fault is Fault.GREYSCALE)
            return replies.spoil(reply, fault), fault
        if url.path == replies.PLACEHOLDER_PATH:
            return Reply(drawing.placeholder_png(), "image/png"), None
        return replies.html_reply(404), None

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A client may be killed at any moment.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def _log(
        self, log: list[Call], method: str, arguments: dict[str, str], user_agent: str
    ) -> Fault | None:
        fault = self.faults.choose(method, arguments)
        log.append(Call(method, arguments, fault, time.time(), user_agent))
        return fault

    def _api_reply(self, arguments: dict[str, str], has_key: bool) -> Reply:
        if arguments.get("format") != "json":
            return replies.XML_REPLY
        if has_key:
            state = (self.world, self.quirks, self.world.revision)
            reply = self._answer(state, frozenset(arguments.items()))
        else:
            reply = replies.json_reply(Refusal(100, "Invalid API Key (Key not found)").reply)
        if arguments.get("nojsoncallback") != "1":
            return replace(reply, body=b"jsonFlickrApi(%b)" % reply.body)
        return reply

    def _fresh_answer(
        self, state: tuple[World, Quirks, int], arguments: frozenset[tuple[str, str]]
    ) -> Reply:
        return replies.json_reply(self._api(state).answer(dict(arguments)))

    def _image_reply(self, path: str, photo_id: str, is_grey: bool) -> Reply:
        photo = self.world.photo(photo_id)
        for size, (_, width, height) in IMAGE_SIZES.items():
            if len(photo) and path == image_url("", photo_id, size):
                jpeg = drawing.jpeg(photo["subject"].item(), photo_id, (width, height), is_grey)
                return Reply(jpeg, "image/jpeg")
        return replies.html_reply(403 if photo_id in self.world.private_photo_ids else 404)


class _Handler(BaseHTTPRequestHandler):
    server: SimulatedFlickr
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        reply, fault = self.server.respond(self.path, self.headers.get("User-Agent", ""))
        match fault:
            case Fault.TIMEOUT:
                select.select([self.connection], [], [], self.server.faults.hang_seconds)
            case Fault.RESET:
                # Closing with no time to linger sends a reset in place of an orderly end.
                linger = struct.pack("ii", 1, 0)
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
                self.connection.close()
                self.rfile.close()
            case Fault.CUT_OFF:
                self.wfile.write(_head(reply) + reply.body[: len(reply.body) // 2])
            case Fault.NO_REPLY:
                pass
            case _:
                self.wfile.write(_head(reply) + reply.body)
                return
        self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing: a request line holds a key."""


def _head(reply: Reply) -> bytes:
    location = f"Location: {reply.location}\r\n" if reply.location else ""
    return (
        f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}\r\n{location}"
        f"Content-Type: {reply.content_type}\r\nContent-Length: {len(reply.body)}\r\n\r\n"
    ).encode()


@contextmanager
def serve(
    world: World, quirks: Quirks | None = None, *, port: int = 0, api_key: str | None = None
) -> Iterator[SimulatedFlickr]:
    """Serve a world from a thread, by default on a free port and with a key of its own."""
    with SimulatedFlickr(
        world, quirks or Quirks(), port, api_key or secrets.token_hex(16)
    ) as flickr:
        threading.Thread(target=flickr.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield flickr
        finally:
            flickr.shutdown()
            for connection in list(flickr.connections):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
