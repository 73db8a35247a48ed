"""Photos as the arrays that the ranker's signals are computed from."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.errors import Skipped

DAY = 86_400
CLOCKS = ("uploaded_at", "added_at", "taken_at")
_WORD = r"[\p{L}\p{M}]+|\p{N}+"
_CLAUSE = r"[\p{L}\p{M}][\p{L}\p{M} ]*"
_TITLE_WORDS = 16
_PHRASE_WORDS = 4


@dataclass(frozen=True)
class Photos:
    """One entry or row a photo, in the order of owner, time and id. Unknown numbers are NaN.

    The columns of `tags` and `phrases` are the same spellings. They only name things: nothing is
    learned from a spelling being there.
    """

    row: np.ndarray
    """Its place in the frame that it came from."""
    photo: np.ndarray
    """A number that it shares only with other records of the same photo."""
    owner: np.ndarray
    place: np.ndarray
    """Rises with owner, time and id."""
    title_place: np.ndarray
    """Rises with owner and title."""
    day: np.ndarray
    """A number for the owner's day."""
    time: np.ndarray
    taken: np.ndarray
    serial: np.ndarray
    """Flickr's id as a number. It rises with the true upload time."""
    title: np.ndarray
    title_number: np.ndarray
    """The last number in the title, such as the camera's counter."""
    year: np.ndarray
    """The year as a column of `tags`, or -1."""
    theme: np.ndarray
    words: sparse.csr_array
    phrases: sparse.csr_array
    """Runs of title words, joined as a tag would be. The value is their number of words."""
    clauses: sparse.csr_array
    """The parts of the title between punctuation, joined in the same way."""
    tags: sparse.csr_array

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: np.ndarray) -> Photos:
        return Photos(*(getattr(self, field.name)[rows] for field in fields(self)))

    def without_tags(self) -> Photos:
        return replace(self, tags=sparse.csr_array(self.tags.shape, dtype=np.float32))


@dataclass(frozen=True)
class Catalogue:
    """What the numbers in `Photos` stand for."""

    spellings: pl.Series
    photo_ids: pl.Series
    """By `Photos.row`."""
    features: pl.DataFrame
    """Rows of `visual_features`."""


def main_clock(photos: pl.DataFrame) -> str:
    """The first clock that at least half as many photos have as have any other."""
    counts = {clock: photos[clock].count() for clock in CLOCKS}
    return next(clock for clock in CLOCKS if 2 * counts[clock] >= max(counts.values()))


def most_telling(photos: pl.DataFrame, limit: int) -> pl.DataFrame:
    """The tagged rows of `group_photos`. Past the limit, each owner's latest are kept first."""
    tagged = photos.filter(pl.col("tags").list.len() > 0).sort("photo_id")
    if tagged.is_empty():
        raise Skipped("it has no tags to predict")
    if len(tagged) <= limit:
        return tagged
    latest = tagged.sort(main_clock(tagged), descending=True, nulls_last=True, maintain_order=True)
    age = pl.int_range(pl.len()).over(owner_numbers())
    return latest.sort(age, maintain_order=True).head(limit).sort("photo_id")


def owner_numbers() -> pl.Expr:
    """A number for each owner. A photo whose owner is unknown is an owner of its own."""
    known = pl.col("user_id").rank("dense").cast(pl.Int64)
    return known.fill_null(pl.col("photo_id").rank("dense").cast(pl.Int64) + pl.len())


def encode(frame: pl.DataFrame, features: pl.DataFrame, clock: str) -> tuple[Photos, Catalogue]:
    """Encode rows shaped as `group_photos`, which may also have a `theme`."""
    time = pl.coalesce(clock, *CLOCKS)
    title = pl.col("title").fill_null("").str.head(255).str.normalize("NFC").str.to_lowercase()
    rows = (
        frame.with_row_index("row")
        .select(
            "row",
            "tags",
            photo=pl.col("photo_id").rank("dense"),
            owner=owner_numbers().rank("dense") - 1,
            time=time.dt.epoch("s"),
            taken=pl.col("taken_at").dt.epoch("s"),
            serial=pl.col("photo_id").cast(pl.UInt64, strict=False),
            text=title.str.replace_all("['’]", ""),
            year=pl.coalesce("taken_at", time).dt.year().cast(pl.String),
            theme=pl.coalesce("^theme$", -1),
        )
        .sort("owner", "time", "serial", "photo", "row", nulls_last=True)
        .with_row_index("place")
        .with_columns(
            title=pl.col("text").rank("dense") - 1,
            day=pl.struct("owner", pl.col("time") // DAY).rle_id(),
            title_number=pl.col("text").str.extract(r"([0-9]{1,9})[^0-9]*$").cast(pl.Float64),
        )
    )
    # Batches repeat their titles, so each distinct one is taken apart once.
    titles = rows.select("text", place="title").unique("place")
    words = _lists(titles, pl.col("text").str.extract_all(_WORD).list.head(_TITLE_WORDS))
    clauses = _lists(titles, pl.col("text").str.extract_all(_CLAUSE))
    clauses = clauses.with_columns(pl.col("text").str.replace_all(" ", "", literal=True))
    phrases, tags = _phrases(words), _lists(rows, pl.col("tags"))
    texts = [tags["text"], phrases["text"], clauses["text"], rows["year"].drop_nulls()]
    spellings = pl.concat(texts).unique().sort()
    title_numbers = rows["title"].to_numpy()
    title_place = np.empty(len(rows), np.int64)
    title_place[np.lexsort((title_numbers, rows["owner"].to_numpy()))] = rows["place"]
    integers = ("row", "photo", "owner", "place", "day", "title", "theme")
    numbers = ("time", "taken", "serial", "title_number")
    photos = Photos(
        **{name: rows[name].cast(pl.Int64).to_numpy() for name in integers},
        **{name: rows[name].cast(pl.Float64).to_numpy() for name in numbers},
        title_place=title_place,
        year=tag_columns(rows["year"], spellings),
        words=_matrix(words, len(titles), words["text"].unique().sort())[title_numbers],
        phrases=_matrix(phrases, len(titles), spellings)[title_numbers],
        clauses=_matrix(clauses, len(titles), spellings)[title_numbers],
        tags=_matrix(tags, len(rows), spellings),
    )
    return photos, Catalogue(spellings, frame["photo_id"], features)


def _lists(rows: pl.DataFrame, lists: pl.Expr) -> pl.DataFrame:
    return rows.select("place", text=lists, value=1).explode("text").drop_nulls("text")


def _phrases(words: pl.DataFrame) -> pl.DataFrame:
    runs = []
    for length in range(1, _PHRASE_WORDS + 1):
        joined = pl.concat_str(pl.col("text").shift(-offset) for offset in range(length))
        is_whole = pl.col("place") == pl.col("place").shift(1 - length)
        runs.append(words.with_columns(text=joined, value=length).filter(is_whole))
    return pl.concat(runs)


def tag_columns(texts: pl.Series, spellings: pl.Series) -> np.ndarray:
    """Each text's place among the spellings, or -1."""
    numbered = spellings.rename("text").to_frame().with_row_index()
    found = texts.rename("text").to_frame().join(numbered, "text", "left", maintain_order="left")
    return found["index"].cast(pl.Int32).fill_null(-1).to_numpy()


def _matrix(entries: pl.DataFrame, count: int, spellings: pl.Series) -> sparse.csr_array:
    """The last column stays empty, so that -1 can stand for no tag."""
    width = len(spellings) + 1
    cells = entries["place"].to_numpy().astype(np.int64) * width
    cells, first = np.unique(cells + tag_columns(entries["text"], spellings), return_index=True)
    places = ((cells // width).astype(np.int32), (cells % width).astype(np.int32))
    values = entries["value"].to_numpy()[first].astype(np.float32)
    return sparse.csr_array((values, places), shape=(count, width))
