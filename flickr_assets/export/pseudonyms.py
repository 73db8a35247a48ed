"""Replaces ids by pseudonyms, and the tags and group names that give a person away."""

import json
from itertools import count
from typing import Any

from flickr_assets.export.policy import Treatment
from flickr_assets.storage.blocklist import SHORTEST_MENTION
from flickr_assets.storage.database import Connection, identifier, literal

# A screen name shorter than this is found inside too many other words.
_SHORTEST_NAME = 4
# A tag that so many people use is an ordinary word, even if it is somebody's screen name too.
_COMMON_WORD_OWNERS = 10
# What a clean tag can hold, and what it cannot.
_SEPARATORS = r"\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f\p{Z}"
_PIECES = f"[^{_SEPARATORS}]+|[{_SEPARATORS}]+"

_SETUP = rf"""
    create temp table user_aliases as
    select user_id as original, pseudonym('user', user_id) as alias from users;

    create temp table photo_aliases as
    select photo_id as original, pseudonym('photo', photo_id) as alias from photos;

    create temp table known_numbers as
    from (
        select photo_id as number from photos
        union select photo_id from visual_features
        union select split_part(user_id, '@', 1) from users
    ) where regexp_full_match(number, '\d{{{SHORTEST_MENTION},}}');

    create temp table known_names as
    select user_id, name
    from (select user_id, unnest([clean_tag(user_name), clean_tag(user_id)]) as name from users)
    where name != '' and not regexp_full_match(name, '\d{{1,{SHORTEST_MENTION - 1}}}');

    create temp table tag_uses as
    select tag, user_id, bool_or(is_public is not false) as is_public
    from photo_tags join photos using (photo_id) group by all;

    create temp table tag_counts as
    select tag, count(*) as owner_count, bool_or(is_public) as is_public from tag_uses group by tag;

    create temp table group_owners as
    select distinct group_id, user_id from pool_photos join photos using (photo_id);
"""
_HIDDEN = f"""
    create temp table hidden_tags as
    from (
        select name as tag from known_names
        union select tag from tag_uses join known_names using (user_id)
            where length(name) >= {_SHORTEST_NAME} and contains(tag, name)
    ) anti join (from tag_counts where owner_count >= {_COMMON_WORD_OWNERS}) using (tag)
    -- A tag that one person uses, and that holds a word of their name.
    union select tag from tag_uses semi join (from tag_counts where owner_count = 1) using (tag)
        join (
            select user_id, unnest(string_split_regex(lower(user_name), '[{_SEPARATORS}]')) as word
            from users
        ) using (user_id)
        where length(word) >= {_SHORTEST_NAME} and contains(tag, word)
    union select tag from tag_counts where owner_count < $min_owners or not (is_public or $private)
"""
# A file or a group may be named after one of its owners, or split off by their id.
_HIDDEN_GROUPS = f"""
    create temp table group_aliases as
    with labels as (select group_id, unnest([group_id, name]) as label from groups),
    hidden as (
        select label from labels join group_owners using (group_id) join known_names using (user_id)
        where clean_tag(label) = name
            or (length(name) >= {_SHORTEST_NAME} and contains(clean_tag(label), name))
        union select label from (select label, unnest(numbers_in(label)) as number from labels)
            semi join known_numbers using (number)
    )
    select label as original, pseudonym('group', label) as alias from hidden;

    -- The search index also holds the words of those names.
    insert into hidden_tags
    select word from search_words anti join tag_counts on tag = word
    where exists (from group_aliases where contains(clean_tag(original), word))
        and not exists (
            from groups where contains(clean_tag(coalesce(name, group_id)), word)
                and coalesce(name, group_id) not in (select original from group_aliases)
        )
"""


class Pseudonyms:
    """They are keyed digests, so every export from one data folder gives the same ones."""

    def __init__(
        self, connection: Connection, secret: str, min_tag_owners: int, include_private: bool
    ) -> None:
        self._connection, self._serial = connection, count()
        digest = f"sha256(id || ':pseudonym:' || kind || {literal(secret)})[:16]"
        connection.execute(
            # Letters only: digits could spell an id by chance, or turn into a number in a sheet.
            "create temp macro pseudonym(kind, id) as"
            f" kind || '_' || translate({digest}, '0123456789', 'ghjkmnpqrs');"
            "create temp macro numbers_in(text) as"
            rf" regexp_extract_all(text, '\d{{{SHORTEST_MENTION},}}'); {_SETUP}"
        )
        connection.execute(_HIDDEN, {"min_owners": min_tag_owners, "private": include_private})
        connection.execute(_HIDDEN_GROUPS)

    def column(self, table: str, name: str, kind: str, treatment: Treatment) -> tuple[str, str]:
        """SQL for a column of `source` in disguise, and the join that this needs."""
        value, joined = f"source.{identifier(name)}", f"swap_{next(self._serial)}"
        is_list = kind.endswith("[]")
        if treatment == "kept":
            return value, ""
        if treatment in ("user", "photo") and is_list:
            return f"list_sort([pseudonym('{treatment}', id) for id in {value}])", ""
        aliases = f"{treatment}_aliases"
        if treatment == "words":
            aliases = f"{joined}_aliases"
            items = f"unnest({value})" if is_list else value
            self._define_aliases(aliases, f"select {items} from {identifier(table)} source")
        if treatment == "settings":
            self._define_settings_aliases(f"select distinct {value} from {table} source")
        if is_list:
            swaps = f"(select map(list(original), list(alias)) as swaps from {aliases})"
            swapped = f"[coalesce({joined}.swaps[item], item) for item in {value}]"
            return swapped, f"cross join {swaps} {joined}"
        other = f"pseudonym('{treatment}', {value})" if treatment in ("user", "photo") else value
        join = f"left join {aliases} {joined} on {joined}.original = {value}"
        return f"coalesce({joined}.alias, {other})", join

    def _define_settings_aliases(self, texts: str) -> None:
        """Settings are JSON, and a list of tags to ignore often holds photographers' names."""
        self._connection.execute("create temp table settings_aliases (original text, alias text)")
        tags = f"select unnest(json_extract_string(settings, '$..*[*]')) from ({texts}) t(settings)"
        self._define_aliases("setting_word_aliases", tags)
        aliases = dict(self._connection.execute("from setting_word_aliases").fetchall())

        def swapped(section: dict[str, Any]) -> dict[str, Any]:
            lists = {name: value for name, value in section.items() if isinstance(value, list)}
            return section | {
                name: [aliases.get(str(item), item) for item in items]
                for name, items in lists.items()
            }

        for (text,) in self._connection.execute(texts).fetchall() if aliases else ():
            alias = text and json.dumps(json.loads(text, object_hook=swapped))
            self._connection.execute("insert into settings_aliases values (?, ?)", [text, alias])

    def _define_aliases(self, aliases: str, texts: str) -> None:
        """A table of the texts that name somebody, each with those words replaced."""
        self._connection.execute(f"""
            create temp table {aliases} as
            with originals as (select distinct * from ({texts}) texts(original)),
            pieces as materialized (
                select original, unnest(pieces) as piece, generate_subscripts(pieces, 1) as place
                from (select *, regexp_extract_all(original, '{_PIECES}') as pieces from originals)
            ),
            hidden as (
                select piece from pieces semi join hidden_tags on tag = lower(piece)
                union select piece from (select *, unnest(numbers_in(piece)) as number from pieces)
                    semi join known_numbers using (number)
            )
            from group_aliases semi join originals using (original)
            union all
            select original, string_agg(
                if(hidden.piece is null, piece, pseudonym('tag', lower(piece))), '' order by place
            )
            from pieces anti join group_aliases using (original) left join hidden using (piece)
            where original in (select original from pieces semi join hidden using (piece))
            group by original
        """)
