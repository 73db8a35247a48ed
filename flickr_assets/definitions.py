"""What `dagster dev` and `flickr-assets ui` load, over the folder in FLICKR_ASSETS_DATA."""

from flickr_assets.orchestration.automation import define_all
from flickr_assets.storage.folder import DataFolder

defs = define_all(DataFolder())
