"""Columns that several tables share, each described once."""

from flickr_assets.storage.tables import Column

GROUP_ID = Column("group_id", "VARCHAR", "The group: Flickr's id, or the name given at import.")
PHOTO_ID = Column("photo_id", "VARCHAR", "Flickr's id of the photo.", privacy="photo_id")
USER_ID = Column("user_id", "VARCHAR", "Flickr's id of the photo's owner.", privacy="user_id")
USER_NAME = Column("user_name", "VARCHAR", "The owner's screen name.", privacy="personal")
TITLE = Column("title", "VARCHAR", "The photo's title.", privacy="personal")
TAG = Column("tag", "VARCHAR", "A tag, cleaned as Flickr cleans it.")
UPLOADED_AT = Column("uploaded_at", "TIMESTAMP", "When the photo was uploaded, in UTC.")
ADDED_AT = Column("added_at", "TIMESTAMP", "When the photo was added to the pool, in UTC.")
TAKEN_AT = Column("taken_at", "TIMESTAMP", "When the photo was taken, on its owner's clock.")
LICENSE = Column("license", "INTEGER", "Flickr's number for the licence; see `licenses`.")
LATITUDE = Column("latitude", "DOUBLE", "Degrees north of the photo's place.", privacy="personal")
LONGITUDE = Column("longitude", "DOUBLE", "Degrees east of the photo's place.", privacy="personal")
IMAGE_URL = Column("image_url", "VARCHAR", "Where Flickr serves the image.", privacy="personal")
IS_PUBLIC = Column("is_public", "BOOLEAN", "Whether anyone may see the photo on Flickr.")
IS_PRO = Column("is_pro", "BOOLEAN", "Whether the user had a paid account when crawled.")
K = Column("k", "INTEGER", "The number of themes in the factorization.")
THEME = Column("theme", "INTEGER", "The theme's number within its group and K.")
TOPIC = Column("topic", "INTEGER", "The topic's number, the same in every table.")
RANK = Column("rank", "INTEGER", "The place in the list, from 1.")

GLOSSARY = {
    column.name: column for column in list(globals().values()) if isinstance(column, Column)
}
