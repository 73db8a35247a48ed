"""Serves the site on loopback: the files that it lists, and nothing else."""

import mimetypes
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from flickr_assets.errors import UserError
from flickr_assets.explorer.site import write_served_site
from flickr_assets.storage.folder import DataFolder

_HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    # Another site's page could otherwise load the tables, since they are scripts.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Python's own table, and not the system's, which may call a script plain text.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".woff2": "font/woff2"}


class SiteServer(ThreadingHTTPServer):
    """Writes the site, and writes it again when a page is asked for after a new build."""

    request_queue_size = 64

    def __init__(self, folder: DataFolder, port: int) -> None:
        try:
            super().__init__((_HOST, port), _Handler)
        except OSError as error:
            raise UserError(
                f"Cannot listen on port {port}: {error.strerror}. If an explorer is running, open "
                f"http://{_HOST}:{port}/. Otherwise choose another port with --port."
            ) from None
        self.url = f"http://{_HOST}:{self.server_port}/"
        self._folder = folder
        self._writing = threading.Lock()
        try:
            self._write()
        except BaseException:
            self.server_close()
            raise

    def follow_warehouse(self) -> None:
        with self._writing:
            is_current = self._build == self._folder.warehouse.resolve()
            # A purge deletes the site, which must not come back from the build that it replaces.
            if not (is_current and self._folder.site.exists()) and not self._folder.is_locked(
                "build"
            ):
                self._write()

    def _write(self) -> None:
        build = None
        # Again if a build lands meanwhile, since it may be a purge's.
        while build != (latest := self._folder.warehouse.resolve()):
            self.files: dict[str, Path] = write_served_site(self._folder)
            build = latest
        self._build = build


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer

    def do_GET(self) -> None:
        # Under another name, a web page has pointed its own domain at this machine.
        if self.headers.get("Host", "").partition(":")[0] not in (_HOST, "localhost"):
            return self._refuse(HTTPStatus.FORBIDDEN, f"Open {self.server.url} instead.")
        name = self.path.partition("?")[0].removeprefix("/") or "index.html"
        try:
            if name.endswith(".html"):
                self.server.follow_warehouse()
            content = self.server.files[name].read_bytes()
        except UserError as error:
            return self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        except (KeyError, FileNotFoundError):
            advice = "A group gets its page when `flickr-assets run` has finished."
            return self._refuse(HTTPStatus.NOT_FOUND, f"There is no such page. {advice}")
        return self._send(HTTPStatus.OK, _TYPES[Path(name).suffix], content)

    do_HEAD = do_GET

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "text/plain; charset=utf-8", message.encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        headers = _HEADERS | {"Content-Type": kind, "Content-Length": str(len(content))}
        for header, value in headers.items():
            self.send_header(header, value)
        with suppress(ConnectionError):  # The reader has moved on to another page.
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""
