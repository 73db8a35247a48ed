import pytest

from flickr_assets.storage.folder import DataFolder
from tests.faults.helpers import copy_of
from tests.faults.processes import succeed
from tests.orchestration.helpers import import_groups, themed_rows


@pytest.fixture(scope="session")
def before_and_after(tmp_path_factory):
    directory = tmp_path_factory.mktemp("faults")
    before = DataFolder(directory / "before").create()
    import_groups(before, directory, coast=themed_rows(7_100_000, 24))
    succeed(before, "run")
    import_groups(before, directory, hills=themed_rows(7_200_000, 24))
    after = copy_of(before, directory / "after")
    succeed(after, "run")
    return before, after


@pytest.fixture
def stale(before_and_after, tmp_path):
    """A folder with a warehouse of one group, and a second group that is only imported."""
    return copy_of(before_and_after[0], tmp_path / "stale")


@pytest.fixture
def built(before_and_after, tmp_path):
    """That folder after a run which nothing disturbed."""
    return copy_of(before_and_after[1], tmp_path / "built")
