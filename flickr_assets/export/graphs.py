"""The graphs of groups and of tags, as GEXF for Gephi and NetworkX."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from flickr_assets.export.views import Views
from flickr_assets.storage.database import Connection

TAG_COUNT = 1000
TAG_NEIGHBOURS = 20
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TYPES = {"BIGINT": "long", "INTEGER": "long", "DOUBLE": "double", "FLOAT": "double"}
_NOT_ATTRIBUTES = {"id", "label", "source", "target", "weight"}


@dataclass(frozen=True)
class Graph:
    description: str
    queries: Callable[[Connection, Views], tuple[str, str]]
    """Of the nodes, with `id` and `label`, and of the edges, with `source`, `target`, `weight`."""


def _groups(_connection: Connection, views: Views) -> tuple[str, str]:
    nodes = f"""
        select group_id as id, coalesce(name, group_id) as label, photo_count, owner_count,
            main_topic, cluster
        from {views.sql("groups")} left join {views.sql("group_topic_profiles")} using (group_id)
        where is_partition"""
    edges = f"""
        select least(group_id, other_group_id) as source,
            greatest(group_id, other_group_id) as target, max(shared_member_count) as weight,
            max(shared_photo_count) as shared_photo_count, max(member_jaccard) as member_jaccard
        from {views.sql("group_overlaps")} where shared_member_count > 0 group by 1, 2"""
    return nodes, edges


def _tags(connection: Connection, views: Views) -> tuple[str, str]:
    # Where the owner is unknown, each photo counts as one.
    connection.execute(f"""
        create temp table graph_uses as
        select tag, photo_id, hash(coalesce(user_id, photo_id)) as owner
        from {views.sql("photo_tags")} join {views.sql("photos")} using (photo_id);

        create temp table graph_tags as
        select row_number() over (order by tag)::smallint as node, * from (
            select tag, count(*) as photo_count, count(distinct owner) as owner_count
            from graph_uses group by tag
            order by owner_count desc, photo_count desc, tag limit {TAG_COUNT}
        )""")
    nodes = f"""
        select tag as id, tag as label, photo_count, owner_count, main_topic
        from graph_tags left join (
            select tag, arg_max(topic, (topic_probability, topic)) as main_topic
            from {views.sql("topic_tags")} group by tag
        ) using (tag)"""
    edges = f"""
        with tag_sets as (
            -- People give whole batches of photos the same tags, and a batch is paired up once.
            select owner, nodes, count(*) as photo_count from (
                select owner, list_sort(list(node)) as nodes
                from graph_uses join graph_tags using (tag) group by photo_id, owner
            ) group by all
        ),
        pairs as materialized (
            select one, other, count(distinct owner) as weight,
                sum(photo_count)::bigint as photo_count
            from (
                select *, unnest(nodes) as other from (select *, unnest(nodes) as one from tag_sets)
            )
            where one < other group by one, other
        ),
        strongest as (
            select distinct one, other, weight, photo_count
            from (select *, unnest([one, other]) as node from pairs)
            qualify row_number() over (
                partition by node order by weight desc, photo_count desc, one, other
            ) <= {TAG_NEIGHBOURS}
        )
        select a.tag as source, b.tag as target, weight, strongest.photo_count
        from strongest join graph_tags a on a.node = one join graph_tags b on b.node = other"""
    return nodes, edges


GRAPHS = {
    "group_graph": Graph(
        "The analysed groups. An edge's weight is the number of members with photos in both.",
        _groups,
    ),
    "tag_graph": Graph(
        f"The {TAG_COUNT:,} tags with most owners, each joined to its {TAG_NEIGHBOURS} closest. An "
        "edge's weight is the number of owners who put both on one photo.",
        _tags,
    ),
}


def write_graph(connection: Connection, views: Views, graph: Graph, path: Path) -> dict[str, int]:
    """Returns the numbers of nodes and edges."""
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    SubElement(SubElement(root, "meta"), "description").text = graph.description
    body = SubElement(root, "graph", defaultedgetype="undirected", mode="static")
    listings = []
    for kind, query in zip(("node", "edge"), graph.queries(connection, views), strict=True):
        rows = connection.execute(f"from ({query}) order by all").fetchall()
        types = {name: str(sql_type) for name, sql_type, *_ in connection.description}
        declared = SubElement(body, "attributes", {"class": kind})
        for name in (name for name in types if name not in _NOT_ATTRIBUTES):
            SubElement(declared, "attribute", id=name, title=name, type=_TYPES[types[name]])
        listings.append(_listing(kind, [dict(zip(types, row, strict=True)) for row in rows]))
    body.extend(listings)
    indent(root, "")
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return {listing.tag: len(listing) for listing in listings}


def _listing(kind: str, rows: list[dict[str, Any]]) -> Element:
    listing = Element(f"{kind}s")
    for number, row in enumerate(rows):
        texts = {name: _text(value) for name, value in row.items() if value is not None}
        own = {name: texts.pop(name) for name in list(texts) if name in _NOT_ATTRIBUTES}
        values = SubElement(SubElement(listing, kind, {"id": str(number), **own}), "attvalues")
        for name, text in texts.items():
            SubElement(values, "attvalue", {"for": name, "value": text})
    return listing


def _text(value: object) -> str:
    return _NOT_XML.sub(lambda found: repr(found[0])[1:-1], str(value))
