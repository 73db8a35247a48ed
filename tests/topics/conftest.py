import pytest

from tests.topics.helpers import analysed, photo, whole_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("corpus"), whole_corpus())


@pytest.fixture(scope="session")
def untagged(tmp_path_factory):
    members = {"Wide Angle": "abc", "Fish-Eye Lens": "bc", "Long Lens": "defg"}
    photos = [
        photo(f"{number}{owner}", f"g{number}", owner, [], name)
        for number, (name, owners) in enumerate(members.items())
        for owner in owners
    ]
    return analysed(tmp_path_factory.mktemp("untagged"), photos)
