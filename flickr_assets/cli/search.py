"""The `search` command. It prints the rows of the warehouse's search macros."""

from itertools import groupby
from typing import Annotated

import typer

from flickr_assets.cli.options import Data, Limit
from flickr_assets.cli.output import plain, print_table
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder

MOST_WORDS = 50
_WITH_NAMES = "select * replace (coalesce(name, '') as name)"


def search(
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="Words or phrases, cleaned as tags are.")
    ],
    limit: Limit = 10,
    data: Data = None,
) -> None:
    """Find groups by what is in them.

    Prints one ranking, in which a specialist comes above a catch-all, and then the query's senses,
    each with its expert groups. In SQL, the same rows are search_groups('tiger') and
    search_senses('tiger').

    Example: flickr-assets search "New York" night
    """
    from flickr_assets.storage.database import literal, open_warehouse

    text = " ".join(words).encode(errors="replace").decode()
    if len(text.split()) > MOST_WORDS:
        raise UserError(f"A search takes at most {MOST_WORDS} words. Give fewer.")
    # Literals, since binding a parameter makes DuckDB import NumPy.
    query = literal(text)
    with open_warehouse(DataFolder(data)) as warehouse:

        def rows(sql: str) -> list[tuple]:
            return warehouse.execute(sql).fetchall()

        terms = rows(f"select word, is_known, is_in_topics from search_terms({query})")
        if not terms:
            raise UserError("Only punctuation was given, and tags have none. Search for a word.")
        for word in (word for word, is_known, _ in terms if not is_known):
            near = ", ".join(found for found, _ in rows(f"from near_words({literal(word)})"))
            advice = f" Did you mean: {near}?" if near else ""
            print(plain(f"No group has {word} as a tag or in its name.{advice}"))

        if known := [word for word, is_known, _ in terms if is_known]:
            print(plain(f"Groups for {', '.join(known)}:"))
            print_table(
                ("rank", "group_id", "name", "points", "by topics", "by tags", "by name"),
                rows(f"{_WITH_NAMES} from search_groups({query}) order by rank limit {limit}"),
            )
        if any(is_in_topics for *_, is_in_topics in terms):
            _print_senses(rows(f"{_WITH_NAMES} from search_senses({query})"))
        elif not rows("from topics limit 1"):
            print("\nThere are no topics, so only names were searched; `status` gives the reason.")
        elif known:
            print("\nNo senses: rare tags, tags with digits and stop tags are left out of topics.")


def _print_senses(rows: list[tuple]) -> None:
    for (topic, label, share), experts in groupby(rows, key=lambda row: row[:3]):
        print("\n" + plain(f"Topic {topic} ({label}), {share:.0%} of the query:"))
        print_table(
            ("rank", "group_id", "name", "P(topic | group)"),
            ((*expert[3:6], f"{expert[6]:.2f}") for expert in experts),
        )
