"""A data folder wired to a simulated Flickr, and what it holds after a crawl."""

import json
import sys
import tempfile
from pathlib import Path

import polars as pl

from flickr_assets.crawl.following import completeness, follow
from flickr_assets.crawl.images import pull_images
from flickr_assets.crawl.people import pull_people
from flickr_assets.crawl.pools import pull_pools
from flickr_assets.crawl.records import parse_replies
from flickr_assets.crawl.steps import STEPS
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Pull
from flickr_assets.storage.workspace import Workspace

COMMAND = str(Path(sys.executable).with_name("flickr-assets"))
UNLIMITED = {"calls_per_hour": 0, "images_per_hour": 0, "retry_seconds": 0, "images_per_crawl": 0}


class Rig:
    def __init__(self, flickr, root, group_ids=None):
        self.flickr, self.world, self.faults = flickr, flickr.world, flickr.faults
        self.group_ids = group_ids or self.world.group_ids
        self.group_id = self.group_ids[0]
        self.folder = DataFolder(root).create()
        self._settings = {"api_url": flickr.api_url, **UNLIMITED}
        self.configure()
        follow(self.folder, self.group_ids)

    def twin(self, name="twin"):
        """Another folder on the same Flickr, with the same settings."""
        twin = Rig(self.flickr, self.folder.root.with_name(name), self.group_ids)
        twin.configure(**self._settings)
        return twin

    def configure(self, **settings):
        self._settings |= settings
        lines = (f"{name} = {json.dumps(value)}" for name, value in self._settings.items())
        self.folder.settings_file.write_text("[crawl]\n" + "\n".join(lines))

    def pull(self, **options):
        return Pull(self.folder, self.folder.settings(), **options)

    def crawl(self, **options):
        """Run the three pulls. Their endings come by group id, and as "people" and "images"."""
        self.flickr.calls.clear()
        self.flickr.image_calls.clear()
        pull = self.pull(**options)
        endings = {pulled.group_id: pulled for pulled in pull_pools(pull)}
        (endings["people"],) = pull_people(pull)
        (endings["images"],) = pull_images(pull)
        return endings

    def calls(self, method=""):
        """The last crawl's calls."""
        return [call for call in self.flickr.calls if call.method.endswith(method)]

    def status(self):
        return next(row for row in completeness(self.folder) if row["group_id"] == self.group_id)

    def parse(self):
        """The tables of `raw_replies`, and its metadata."""
        with tempfile.TemporaryDirectory() as out:
            work = Workspace(self.folder, self.folder.settings(), STEPS[-1], {}, Path(out), map)
            metadata = parse_replies(work).metadata
            return {path.stem: pl.read_parquet(path) for path in Path(out).iterdir()}, metadata

    def tables(self):
        return self.parse()[0]

    def data(self):
        """The distinct records, without the times of fetching."""
        tables = self.tables()
        del tables["pool_completeness"]
        return {
            name: set(table.drop("observed_at", strict=False).rows())
            for name, table in tables.items()
        }

    def pool(self):
        """The photo ids held for the first group."""
        return set(self.tables()["crawled_pools"].filter(group_id=self.group_id)["photo_id"])

    def true_pool(self):
        return self.world.pool(self.group_id)["photo_id"].to_list()

    def files_holding(self, text):
        """The files of the folder in which text occurs, as bytes or inside Parquet."""
        found = []
        for path in self.folder.root.rglob("*"):
            if path.is_file():
                content = path.read_bytes()
                if content.startswith(b"PAR1"):
                    content = pl.read_parquet(content).write_ndjson().encode()
                if text.encode() in content or text in path.name:
                    found.append(path)
        return found
