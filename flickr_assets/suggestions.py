"""`suggest_tags`: joins the readers of users' files, the warehouse and the fitted ranker."""

import sys
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from flickr_assets.analysis.tagging.elsewhere import tags_elsewhere
from flickr_assets.analysis.tagging.ranker import Ranker
from flickr_assets.analysis.tagging.suggesting import suggest
from flickr_assets.errors import UserError
from flickr_assets.importers.reading import read_photos
from flickr_assets.progress import progress
from flickr_assets.storage.database import Connection, open_warehouse
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import register
from flickr_assets.tags import tag_macros_sql

_WEIGHTS = "select model, signal, weight from tag_ranker_weights where group_id = $group"
_KNOWN = """
with chosen as (select photo_id, theme from tag_ranker_photos where group_id = $group),
tagged as (
    select photo_id, list(tag) as tags
    from photo_tags semi join chosen using (photo_id) group by photo_id
)
select photo_id, user_id, title, uploaded_at, added_at, taken_at, tags, theme
from chosen
join photos using (photo_id)
join tagged using (photo_id)
join (from pool_photos where group_id = $group) using (photo_id)
order by photo_id
"""
_ELSEWHERE = """
with chosen as (
    select photo_id, user_id, date_trunc('month', coalesce(uploaded_at, taken_at)) as month
    from photos
    semi join asked using (user_id)
    anti join asked using (photo_id)
    anti join (from pool_photos where group_id = $group) using (photo_id)
    qualify row_number() over (partition by user_id order by hash(photo_id)) <= 200
)
select user_id, month, list(tag) as tags
from chosen join photo_tags using (photo_id)
group by photo_id, user_id, month
order by photo_id
"""
_NEW = """
select photo_id, user_id, title, uploaded_at, taken_at, clean_tags(coalesce(tags, '')) as tags
from given
"""
_FEATURES = (
    "select photo_id, features, space from visual_features semi join wanted using (photo_id)"
)


def suggest_tags(
    photos: str | Path | pl.DataFrame,
    group: str,
    *,
    data: str | Path | None = None,
    images: str | Path | None = None,
    vectors: str | Path | None = None,
) -> pl.DataFrame:
    """Ten tags for each photo, as `photo_id, rank, tag, score`. Nothing is stored or refitted.

    `photos` is a file or a frame in the import format, and the tags in it count as already typed.
    `group` is a group's id, and `data` the data folder. Pixels come from the warehouse, from the
    folder `images`, or from the file `vectors`. The score estimates the chance that the owner
    would use the tag.
    """
    with open_warehouse(DataFolder(data)) as warehouse:
        warehouse.execute(tag_macros_sql().replace("replace macro", "replace temp macro"))
        ranker = _stored_ranker(warehouse, group)
        new = _new_photos(warehouse, photos)
        known = pl.DataFrame(warehouse.sql(_KNOWN, params={"group": group}))
        register(warehouse, "asked", new.select("photo_id", "user_id"))
        elsewhere = pl.DataFrame(warehouse.sql(_ELSEWHERE, params={"group": group}))
        features = _stored_features(warehouse, new)
        # The group's features are the bulk of what is read, and are of no use without a new one's.
        if images or vectors or len(features):
            others = _stored_features(warehouse, known.join(new, "photo_id", "anti"))
            features = pl.concat([features, others])
    for source, read in ((images, _described), (vectors, _vectors)):
        if source:
            given = read(Path(source), new)
            features = _with_given(features, given, known, source)
            if missing := len(new) - len(given):
                print(
                    f"{missing:,} of the photos have nothing usable in {source}.", file=sys.stderr
                )
    return suggest(ranker, known, new, features, tags_elsewhere(elsewhere))


def _stored_ranker(warehouse: Connection, group: str) -> Ranker:
    weights = pl.DataFrame(warehouse.sql(_WEIGHTS, params={"group": group}))
    if len(weights):
        return Ranker.from_frame(weights)
    groups = dict(
        warehouse.execute("select group_id, name from groups where is_partition").fetchall()
    )
    if group in groups:
        raise UserError(
            f"Group {group!r} has no tag ranker: it has no tagged photos, or `flickr-assets run` "
            "has not reached it. `flickr-assets status` says which."
        )
    named = [group_id for group_id, name in groups.items() if name == group]
    close = named or get_close_matches(group, groups)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise UserError(
        f"The warehouse has no group with the id {group!r}.{hint} `flickr-assets status` lists "
        "the groups; a new one needs `flickr-assets run`."
    )


def _new_photos(warehouse: Connection, photos: str | Path | pl.DataFrame) -> pl.DataFrame:
    """One row a photo, in the order given, shaped as `group_photos`."""
    if isinstance(photos, pl.DataFrame):
        with TemporaryDirectory() as scratch:
            photos.write_parquet(path := Path(scratch, "photos.parquet"))
            records = read_photos(path)
    else:
        records = read_photos(Path(photos))
    register(warehouse, "given", records)
    return pl.DataFrame(warehouse.sql(_NEW))


def _stored_features(warehouse: Connection, photos: pl.DataFrame) -> pl.DataFrame:
    register(warehouse, "wanted", photos.select("photo_id"))
    return pl.DataFrame(warehouse.sql(_FEATURES))


def _with_given(
    stored: pl.DataFrame, given: pl.DataFrame, known: pl.DataFrame, source: str | Path
) -> pl.DataFrame:
    """The given features take the place of any stored for the same photos."""
    if given.is_empty():
        raise UserError(
            f"{source} has nothing usable for these photos. Images and vectors are matched by "
            "photo id: check the ids, or leave the option out."
        )
    space = given["space"][0]
    if space not in stored.join(known, "photo_id", "semi")["space"]:
        raise UserError(
            f"The group's photos have no features that {source} can be compared with ({space}). "
            "Import theirs in the same way and `flickr-assets run`, or leave the option out."
        )
    return pl.concat([stored.join(given, "photo_id", "anti"), given.select(stored.columns)])


def _described(directory: Path, new: pl.DataFrame) -> pl.DataFrame:
    from flickr_assets.images.extraction import ImageFile, describe_batch
    from flickr_assets.images.names import IMAGE_SUFFIXES, photo_id_in

    if not directory.is_dir():
        raise UserError(f"{directory} is not a folder. Give --images the folder of your images.")
    wanted = set(new["photo_id"])
    files = {
        photo_id: path
        for path in sorted(directory.rglob("[!.]*"))
        if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file()
        if (photo_id := photo_id_in(path.name, wanted)) and photo_id in wanted
    }
    # One at a time, since originals are large.
    rows = [describe_batch([])]
    with progress("Describing images", len(files)) as advance:
        for photo_id, path in files.items():
            rows.append(describe_batch([ImageFile(photo_id, path.read_bytes(), "", "")]))
            advance(1)
    return pl.concat(rows).drop_nulls("features")


def _vectors(file: Path, new: pl.DataFrame) -> pl.DataFrame:
    """The file goes through `import`'s checks, into a folder that is then thrown away."""
    from flickr_assets.images.store import import_vectors
    from flickr_assets.storage.pixels import PixelFolders, feature_files

    with TemporaryDirectory() as scratch:
        import_vectors(folder := DataFolder(scratch).create(), file, set(new["photo_id"]))
        rows = pl.scan_parquet(feature_files(PixelFolders(folder).vectors), glob=False)
        return rows.join(new.lazy(), "photo_id", "semi").collect()
