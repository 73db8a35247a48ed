"""The explorer's pages: what each is called, which tables it shows, and which scripts draw it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template

PACKAGE = files("flickr_assets.explorer")

_TAGS = {
    "feature": "tag",
    "name": "null::varchar",
    "strengths": "theme_tags",
    "listed": "theme_label_tags",
    "holders": "photo_tags",
}
_OWNERS = {
    "feature": "user_id",
    "name": "(select user_name from users where users.user_id = feature)",
    "strengths": "theme_users",
    "listed": "theme_contributors",
    "holders": "photos",
}


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    scripts: tuple[str, ...]
    queries: dict[str, str]
    """By table. `$rows` stands for a condition: the browser fills it in to show a chart's SQL."""


@cache
def read_query(name: str) -> str:
    return (PACKAGE / "queries" / f"{name}.sql").read_text(encoding="utf-8").strip()


def _query(file: str, /, **parts: str) -> str:
    parts["credited_photos"] = read_query("credited_photos")
    return Template(read_query(file)).safe_substitute(parts)


def _queries(*names: str) -> dict[str, str]:
    return {name: _query(name) for name in names}


_CHARTS = ("vendor/d3.min.js", "vendor/plot.min.js")
_BASICS = ("elements.js", "formats.js", "tables.js", "view.js", "palette.js")
_COMMON = (*_CHARTS, *_BASICS, "drawing.js", "figure.js")

HOME = Page(
    "index",
    "Groups",
    (*_COMMON, "home/search.js", "home/results.js", "home/listing.js", "home/page.js"),
    _queries("totals", "groups", "main_topics", "topics", "topic_experts"),
)
OVERVIEWS = (
    HOME,
    Page(
        "topics",
        "Topics",
        (*_COMMON, "topics.js"),
        _queries(
            "topics", "topic_status", "topic_map", "topic_tags", "topic_experts", "relevant_topics"
        ),
    ),
    Page(
        "sharing",
        "Sharing",
        (*_COMMON, "sharing.js"),
        _queries("sharing_bases", "sharing_histograms", "sharing_points", "group_sizes")
        | _queries("sharing_summary", "sharing_correlations"),
    ),
    Page(
        "tag-prediction",
        "Tag prediction",
        (*_COMMON, "prediction.js"),
        _queries("prediction_scores", "prediction_ratios"),
    ),
)

_GROUP_PARTS = "themes photos controls stream cards splits links matrices people page"
GROUP = Page(
    "group",
    "Group",
    (*_COMMON, *(f"group/{part}.js" for part in _GROUP_PARTS.split())),
    _queries("group", "themes", "timelines", "hierarchy", "modularity", "links", "main_topics")
    | _queries("typical_photos", "off_theme_photos", "latest_photos")
    | _queries("contributors", "newcomers", "activity", "similar_groups", "overlaps")
    | {
        "leading_tags": _query("leading", **_TAGS),
        "leading_owners": _query("leading", **_OWNERS),
        "tag_matrix": _query("matrix", **_TAGS),
        "owner_matrix": _query("matrix", **_OWNERS),
    },
)
