"""What a reply must look like to be believed. Numbers may be strings; unknown keys are ignored."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, InstanceOf

Row = dict[str, Any]

# The only key of a row that was not stored: it stands for the photo without naming it.
WITHHELD = "withheld"


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)


class Text(_Shape):
    text: str | None = Field(default=None, alias="_content")


class Page(_Shape):
    """One page of photos. A `total` of "" is how Flickr reports a hiccup, and is refused."""

    page: int = Field(ge=0, lt=2**40)
    pages: int = Field(ge=0, lt=2**40)
    perpage: int = Field(ge=0, lt=2**40)
    total: int = Field(ge=0, lt=2**40)
    photo: list[InstanceOf[dict]] = []


class Group(_Shape):
    id: str = ""
    name: Text = Text()
    groupname: Text = Text()
    members: Text = Text()
    pool_count: Text = Text()


class ListedGroup(_Shape):
    nsid: str
    name: str | None = None
    members: str | None = None
    pool_count: str | None = None


class Groups(_Shape):
    group: list[ListedGroup] = []


class Person(_Shape):
    username: Text = Text()


class Pool(_Shape):
    id: str


class Reply(_Shape):
    stat: Literal["ok", "fail"]
    code: int | None = None
    message: str = ""
    photos: Page | None = None
    group: Group | None = None
    groups: Groups | None = None
    person: Person | None = None
    pool: list[Pool] = []

    @property
    def is_refusal(self) -> bool:
        return self.stat == "fail"

    @property
    def rows(self) -> list[Row]:
        return self.photos.photo if self.photos else []


def photo_id(row: Row) -> str:
    """A row's id, or "" if it has none."""
    return str(row.get("id") or "")


def row_key(row: Row) -> str:
    """What tells a row from the others, stored or withheld."""
    return photo_id(row) or str(row.get(WITHHELD, ""))


def number(value: object) -> int | None:
    """A whole number, sent as one or as text."""
    text = str(value)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None
