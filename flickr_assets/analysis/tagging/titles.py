"""Titles taken apart: their words, the tags that they might become, and what kind they are."""

from dataclasses import dataclass

import polars as pl

EMPTY, FILE_NAME, NUMBERED, HASHTAGS, PLAIN = range(5)
_WORD = r"[\p{L}\p{M}]+|\p{N}+"
_NAME = r"\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*"
# A year alone, or at the head of a date such as 20150721, but not a counter such as IMG_2015.
_YEAR = r"(?:^|[^0-9a-z_])(19[5-9][0-9]|20[0-3][0-9])(?:[01][0-9][0-3][0-9]|[^0-9]|$)"
_TITLE_LENGTH = 255
_TITLE_WORDS = 16
_PHRASE_WORDS = 4


@dataclass(frozen=True)
class Titles:
    """The lists have a `text`, and the `place` of its title."""

    facts: pl.DataFrame
    """Each title's `style`, its last `number` and its `year`."""
    words: pl.DataFrame
    phrases: pl.DataFrame
    names: pl.DataFrame


def read_titles(titles: pl.Series) -> Titles:
    typed = titles.str.head(_TITLE_LENGTH).str.normalize("NFC").str.replace_all("['’]", "")
    rows = pl.DataFrame({"typed": typed, "text": typed.str.to_lowercase()}).with_row_index("place")
    text = pl.col("text")
    facts = rows.select(
        style=pl.when(text == "")
        .then(EMPTY)
        .when(text.str.contains("[0-9]{3}") & ~text.str.contains(r"\p{L}{5}"))
        .then(FILE_NAME)
        .when(text.str.contains("[0-9]{2}"))
        .then(NUMBERED)
        .when(text.str.contains("#", literal=True))
        .then(HASHTAGS)
        .otherwise(PLAIN),
        number=text.str.extract_all("[0-9]{1,9}").list.last().cast(pl.Float64),
        year=text.str.extract(_YEAR).cast(pl.Int32),
    )
    words = _listed(rows, text.str.extract_all(_WORD).list.head(_TITLE_WORDS))
    names = _listed(rows, pl.col("typed").str.extract_all(_NAME))
    names = names.with_columns(text.str.to_lowercase().str.replace_all(" ", "", literal=True))
    return Titles(facts, words, _phrases(words), names)


def _listed(rows: pl.DataFrame, lists: pl.Expr) -> pl.DataFrame:
    return rows.select("place", text=lists).explode("text").drop_nulls("text")


def _phrases(words: pl.DataFrame) -> pl.DataFrame:
    """Each word, and each run of a few in which only the last may be a number, as in "Route 66"."""
    runs = [words]
    words = words.with_columns(is_word=~pl.col("text").str.contains("[0-9]"))
    for length in range(2, _PHRASE_WORDS + 1):
        is_whole = pl.all_horizontal(
            pl.col("place") == pl.col("place").shift(1 - length),
            *(pl.col("is_word").shift(-offset) for offset in range(length - 1)),
        )
        joined = pl.concat_str(pl.col("text").shift(-offset) for offset in range(length))
        runs.append(words.with_columns(text=joined).filter(is_whole).drop("is_word"))
    return pl.concat(runs)
