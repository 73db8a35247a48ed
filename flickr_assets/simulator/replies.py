"""The bytes of HTTP replies, sound or spoiled by a fault."""

import json
from dataclasses import dataclass, replace

from flickr_assets.simulator.api import Refusal
from flickr_assets.simulator.faults import Fault
from flickr_assets.simulator.listing import Json

PLACEHOLDER_PATH = "/images/photo_unavailable_m.png"

_UNAVAILABLE = "Sorry, the Flickr API service is not currently available."
_REFUSALS = {
    Fault.CODE_105: Refusal(105, "Service currently unavailable"),
    Fault.CODE_201: Refusal(201, _UNAVAILABLE),
    Fault.CODE_0: Refusal(0, _UNAVAILABLE),
    Fault.SEARCH_DOWN: Refusal(10, "Sorry, the Flickr search API is not currently available."),
    Fault.KEY_EXPIRED: Refusal(100, "Invalid API Key (Key has expired)"),
    Fault.LOGIN_REQUIRED: Refusal(99, "Insufficient permissions"),
    Fault.NOT_FOUND: Refusal(1, "Not found"),
}


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str
    status: int = 200
    location: str = ""


XML_REPLY = Reply(b'<?xml version="1.0" encoding="utf-8" ?>\n<rsp stat="ok"></rsp>', "text/xml")


def json_reply(content: Json) -> Reply:
    return Reply(json.dumps(content, separators=(",", ":")).encode(), "application/json")


def html_reply(status: int) -> Reply:
    return Reply(f"<html><body><h1>{status}</h1></body></html>".encode(), "text/html", status)


def spoil(reply: Reply, fault: Fault | None) -> Reply:
    """What a fault makes of a sound reply. Faults of the connection leave it as it is."""
    if fault in _REFUSALS:
        return json_reply(_REFUSALS[fault].reply)
    match fault:
        case Fault() if fault.startswith("http_"):
            return html_reply(int(fault.removeprefix("http_")))
        case Fault.HTML:
            return html_reply(200)
        case Fault.XML:
            return XML_REPLY
        case Fault.CORRUPT:
            return replace(reply, body=reply.body[: len(reply.body) // 2])
        case Fault.PLACEHOLDER:
            return replace(html_reply(302), location=PLACEHOLDER_PATH)
        case Fault.EMPTY_TOTAL | Fault.SHORT_PAGE | Fault.EMPTY_PAGE if reply.body.startswith(
            b'{"photos"'
        ):
            content = json.loads(reply.body)
            listing = content["photos"]
            listing["photo"] = listing["photo"][1::2] if fault is Fault.SHORT_PAGE else []
            if fault is Fault.EMPTY_TOTAL:
                listing.update(total="", pages=0)
            return json_reply(content)
    return reply
