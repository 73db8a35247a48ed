"""How to read the stored rows of one import: which column is what, and how it is spelled."""

from dataclasses import dataclass, field

from flickr_assets.importers import values
from flickr_assets.importers.dates import Spelling, timestamp
from flickr_assets.importers.licences import licence
from flickr_assets.storage.database import literal

DATE_FIELDS = ("uploaded_at", "added_at", "taken_at")


@dataclass
class Layout:
    """Its methods give SQL over the stored columns."""

    columns: dict[str, int]
    tag_style: values.TagStyle = " "
    spellings: dict[str, Spelling] = field(default_factory=dict)
    split_tags: list[str] = field(default_factory=list)

    def cell(self, name: str) -> str:
        return f"c{self.columns[name]}" if name in self.columns else "null::varchar"

    def value(self, name: str) -> str:
        """A column of the photo or pool record."""
        if name == "is_public":
            return self._is_public()
        if name == "tags":
            return self._tags()
        if name not in self.columns:
            return "null"
        cell = self.cell(name)
        match name:
            case "photo_id":
                return values.photo_id(cell)
            case "user_id":
                return values.token(values.narrowed(cell))
            case "image_url":
                return values.image_url(cell)
            case "title" | "user_name" if self.tag_style == "form":
                return f"nullif(trim({values.form_decoded(cell)}), '')"
            case "license":
                return licence(cell)
            case "latitude" | "longitude":
                return self._coordinate(cell)
            case "taken_at" if "is_taken_unknown" in self.columns:
                # Flickr then fills in the upload time.
                is_unknown = f"try_cast({self.cell('is_taken_unknown')} as boolean)"
                return f"if({is_unknown}, null, {self.date(name)})"
            case _ if name in DATE_FIELDS:
                return self.date(name)
        return values.text(cell)

    def date(self, name: str) -> str:
        spelling = self.spellings.get(name, "plain")
        return timestamp(self.cell(name), spelling, is_utc=name != "taken_at")

    def matching_tags(self) -> str:
        """The list of the splitting tags that a photo has."""
        wanted = ", ".join(map(literal, self.split_tags))
        return f"list_sort(list_intersect(clean_tags({self._tags()}), [{wanted}]))"

    def _tags(self) -> str:
        present = [name for name in ("tags", "machine_tags") if name in self.columns]
        lines = [values.tags(self.cell(name), self.tag_style) for name in present]
        return f"nullif(concat_ws(' ', {', '.join(lines)}), '')" if lines else "null::varchar"

    def _is_public(self) -> str:
        present = [name for name in values.PRIVACY_FIELDS if name in self.columns]
        verdicts = [values.is_public(name, self.cell(name)) for name in present]
        return f"least({', '.join(verdicts)})" if verdicts else "null::boolean"

    def _coordinate(self, cell: str) -> str:
        """Flickr writes 0, 0 for a photo that has no place."""
        north, east = (values.degrees(self.cell(name)) for name in ("latitude", "longitude"))
        is_place = f"abs({north}) <= 90 and abs({east}) <= 180 and ({north} != 0 or {east} != 0)"
        return f"if({is_place}, {values.degrees(cell)}, null)"
