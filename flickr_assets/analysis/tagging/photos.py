"""Photos as the arrays that the ranker's signals are computed from."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.analysis.tagging.elsewhere import NOWHERE
from flickr_assets.analysis.tagging.titles import read_titles
from flickr_assets.analysis.visual.descriptors import FEWEST_PHOTOS, Descriptors
from flickr_assets.errors import Skipped
from flickr_assets.storage.steps import Group

DAY = 86_400
CLOCKS = ("uploaded_at", "added_at", "taken_at")


@dataclass(frozen=True)
class Photos:
    """One entry or row a photo, in the order of owner, time and id. Unknown numbers are NaN.

    The columns of `tags` and `phrases` are the same spellings. They only name things: nothing is
    learned from a spelling being there. The last column stays empty, so -1 can stand for no tag.
    """

    row: np.ndarray
    """Its place in the frame that it came from."""
    photo: np.ndarray
    """A number that it shares only with other records of the same photo."""
    owner: np.ndarray
    has_owner: np.ndarray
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
    style: np.ndarray
    """The kind of title, such as a file's name."""
    year: np.ndarray
    """The year in the title, or else the photo's, as a column of `tags`, or -1."""
    theme: np.ndarray
    look: np.ndarray
    """A unit vector whose dot product means resemblance, or zeros without pixels."""
    words: sparse.csr_array
    phrases: sparse.csr_array
    """Runs of title words, joined as a tag would be."""
    names: sparse.csr_array
    """Whole runs of capitalised words, joined in the same way."""
    tags: sparse.csr_array
    elsewhere: sparse.csr_array
    """The share of its owner's photos outside the group that have each tag."""
    lasting: sparse.csr_array
    """Those of these tags that the owner used in several months."""

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: np.ndarray) -> Photos:
        return Photos(*(getattr(self, field.name)[rows] for field in fields(self)))

    def without_tags(self) -> Photos:
        return replace(self, tags=sparse.csr_array(self.tags.shape, dtype=np.float32))


@dataclass(frozen=True)
class Catalogue:
    """What the columns of `Photos.tags` stand for."""

    spellings: pl.Series
    lengths: np.ndarray
    has_digit: np.ndarray
    inflections: np.ndarray
    """The column of the spelling with a final s added or dropped, or -1."""

    @classmethod
    def of(cls, spellings: pl.Series) -> Catalogue:
        stems = spellings.str.strip_suffix("s")
        inflected = stems.zip_with(stems != spellings, spellings + "s")
        return cls(
            spellings,
            np.append(spellings.str.len_bytes(), 0).astype(np.float32),
            np.append(spellings.str.contains("[0-9]"), False),
            tag_columns(inflected, spellings),
        )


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


def encode_group(group: Group) -> tuple[pl.DataFrame, Photos, Catalogue]:
    """The photos to learn from, as rows and encoded. Both steps need them, so they are kept."""
    if "tagged photos" not in group.shared:
        frame = most_telling(group["group_photos"], group.settings.tagging.max_photos)
        photos, catalogue = encode(frame)
        photos = with_looks(
            photos,
            frame["photo_id"],
            group["visual_features"],
            group["group_photos"]["photo_id"],
            group.settings.seed,
            group.shared,
        )
        group.shared["tagged photos"] = frame, photos, catalogue
    return group.shared["tagged photos"]


def owner_numbers() -> pl.Expr:
    """A number for each owner. A photo whose owner is unknown is an owner of its own."""
    known = pl.col("user_id").rank("dense").cast(pl.Int64)
    return known.fill_null(pl.col("photo_id").rank("dense").cast(pl.Int64) + pl.len())


def with_looks(
    photos: Photos,
    photo_ids: pl.Series,
    features: pl.DataFrame,
    group_ids: pl.Series,
    seed: int = 0,
    shared: dict | None = None,
) -> Photos:
    """`photo_ids` is by `Photos.row`. The photos of `group_ids` decide what resemblance is."""
    judges = Descriptors.of(group_ids, features)
    if len(judges) < FEWEST_PHOTOS:
        return photos
    described = Descriptors.of(photo_ids, features, judges.space)
    if not described:
        return photos
    points = described.map(judges.embedding(seed, shared))
    looks = np.zeros((len(photo_ids), points.shape[1]), np.float32)
    looks[described.places] = points
    return replace(photos, look=looks[photos.row])


def encode(
    known: pl.DataFrame, new: pl.DataFrame | None = None, elsewhere: pl.DataFrame = NOWHERE
) -> tuple[Photos, Catalogue]:
    """Encode rows shaped as `group_photos`, which may also have a `theme`. New rows come last.

    `elsewhere` is a result of `tags_elsewhere`.
    """
    frame = known if new is None else pl.concat([known, new], how="diagonal")
    time = pl.coalesce(main_clock(known), *CLOCKS)
    rows = (
        frame.with_row_index("row")
        .select(
            "row",
            "user_id",
            "tags",
            photo=pl.col("photo_id").rank("dense"),
            owner=owner_numbers().rank("dense") - 1,
            time=time.dt.epoch("s"),
            taken=pl.col("taken_at").dt.epoch("s"),
            serial=pl.col("photo_id").cast(pl.UInt64, strict=False),
            text=pl.col("title").fill_null(""),
            year=pl.coalesce("taken_at", time).dt.year(),
            theme=pl.coalesce("^theme$", -1),
        )
        .sort("owner", "time", "serial", "photo", "row", nulls_last=True)
        .with_row_index("place")
        .with_columns(
            title=pl.col("text").rank("dense") - 1,
            day=pl.struct("owner", pl.col("time") // DAY).rle_id(),
        )
    )
    numbers = rows["title"].to_numpy()
    # Batches repeat their titles, so each distinct one is taken apart once.
    titles = read_titles(rows["text"][np.unique(numbers, return_index=True)[1]])
    years = titles.facts["year"][numbers].fill_null(rows["year"]).cast(pl.String)
    tags = rows.select("place", text="tags").explode("text").drop_nulls()
    owners = rows.group_by("user_id").agg(place=pl.col("owner").first())
    elsewhere = elsewhere.join(owners, "user_id")
    lasting = elsewhere.filter(pl.col("month_count") > 1).drop("share")
    listed = {
        "tags": (tags, slice(None)),
        "phrases": (titles.phrases, numbers),
        "names": (titles.names, numbers),
        "elsewhere": (elsewhere, rows["owner"].to_numpy()),
        "lasting": (lasting, rows["owner"].to_numpy()),
    }
    spellings, (year, *columns) = _numbered([years, *(part["text"] for part, _ in listed.values())])
    matrices = {
        name: _matrix(part, found, (len(rows), len(spellings) + 1))[places]
        for (name, (part, places)), found in zip(listed.items(), columns, strict=True)
    }
    words, (found,) = _numbered([titles.words["text"]])
    title_place = np.empty(len(rows), np.int64)
    title_place[np.lexsort((numbers, rows["owner"].to_numpy()))] = rows["place"]
    integers = ("row", "photo", "owner", "place", "day", "title", "theme")
    photos = Photos(
        **{name: rows[name].cast(pl.Int64).to_numpy() for name in integers},
        **{name: rows[name].cast(pl.Float64).to_numpy() for name in ("time", "taken", "serial")},
        has_owner=rows["user_id"].is_not_null().to_numpy(),
        title_place=title_place,
        title_number=titles.facts["number"].to_numpy()[numbers],
        style=titles.facts["style"].to_numpy()[numbers],
        year=year,
        look=np.zeros((len(rows), 0), np.float32),
        words=_matrix(titles.words, found, (len(rows), len(words) + 1))[numbers],
        **matrices,
    )
    return photos, Catalogue.of(spellings)


def _numbered(texts: list[pl.Series]) -> tuple[pl.Series, list[np.ndarray]]:
    """The distinct texts in order, and each list as places among them."""
    together = pl.concat(texts)
    spellings = together.unique().drop_nulls().sort()
    stops = np.cumsum([len(part) for part in texts])
    return spellings, np.split(tag_columns(together, spellings), stops[:-1])


def tag_columns(texts: pl.Series, spellings: pl.Series) -> np.ndarray:
    """Each text's place among the spellings, or -1."""
    numbered = spellings.rename("text").to_frame().with_row_index()
    found = texts.rename("text").to_frame().join(numbered, "text", "left", maintain_order="left")
    return found["index"].cast(pl.Int32).fill_null(-1).to_numpy()


def _matrix(listed: pl.DataFrame, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Each entry's `share`, or else 1, in the row of its `place`."""
    values = listed.get_column("share", default=pl.ones(len(listed), eager=True))
    places = listed["place"].to_numpy().astype(np.int32), columns
    matrix = sparse.csr_array((values.to_numpy().astype(np.float32), places), shape)
    matrix.data = np.minimum(matrix.data, 1)
    return matrix
