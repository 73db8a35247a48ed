"""The [crawl] section of the settings."""

from datetime import date
from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from flickr_assets.settings.section import Section

FLICKR_CALLS_PER_HOUR = 3600
KEY_VARIABLE = "FLICKR_API_KEY"


def is_loopback(url: str) -> bool:
    """Whether a URL names this machine."""
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class CrawlSettings(Section):
    """What is pulled from Flickr, and how fast."""

    api_url: str = "https://api.flickr.com/services/rest/"
    """Where API calls, and so the key, are sent: an https URL, or a server on loopback."""
    calls_per_hour: int = Field(3500, ge=0)
    """API calls an hour, retries included: under 3,600. On loopback any rate, 0 being no limit."""
    retry_seconds: float = Field(1.0, ge=0, le=60)
    """Wait before a failed call's first retry. It doubles with each of the seven retries."""
    timeout_seconds: float = Field(30.0, gt=0, le=600)
    """How long a server may stay silent before the call is retried."""
    images_per_crawl: int = Field(5000, ge=0)
    """Most images that one crawl fetches; later crawls fetch the rest. 0 turns images off."""
    images_per_hour: int = Field(7200, ge=0)
    """Image requests an hour, apart from the API's limit. On loopback, 0 means no limit."""
    people: Literal["off", "members", "sample"] = "off"
    """Whose latest 500 photos to crawl: nobody's, the followed pools' posters', or a sample's."""
    people_route: Literal["contexts", "memberships"] = "contexts"
    """`contexts` costs a call a photo; `memberships` a call a group, but it misses some shares."""
    people_calls: int = Field(3000, ge=1)
    """Most API calls that one crawl spends on people. The next crawl goes on from there."""
    sample_photos: int = Field(187_000, ge=1)
    """How many photos the sample draws. Their owners are the sampled users."""
    sample_from: date = date(2004, 12, 22)
    """First upload day that the sample draws from; by default that of Negoescu and Gatica-Perez."""
    sample_until: date = date(2007, 4, 2)
    """Last upload day that the sample draws from."""

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        url = urlsplit(self.api_url)
        is_local = is_loopback(self.api_url)
        schemes = ("http", "https") if is_local else ("https",)
        if url.scheme not in schemes or not url.hostname or url.port == 0:
            raise ValueError("api_url must start with https://, or name a server on loopback")
        if not is_local and not 0 < self.calls_per_hour < FLICKR_CALLS_PER_HOUR:
            raise ValueError(
                "calls_per_hour must be from 1 to 3599: Flickr disables keys past that"
            )
        if not is_local and not self.images_per_hour:
            raise ValueError("images_per_hour must be above 0; images_per_crawl = 0 turns them off")
        if self.sample_from > self.sample_until:
            raise ValueError("sample_from must not be later than sample_until")
        return self
