"""A small simulated corpus whose subjects, specialists and catch-all are known."""

import random

from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, write_csv, write_settings

SUBJECTS = {
    "zoo": ["lion", "tiger", "zebra", "giraffe", "elephant", "monkey", "panda", "rhino"],
    "jets": ["jet", "tiger", "airshow", "cockpit", "runway", "pilot", "wing", "hangar"],
    "city": ["newyork", "taxi", "subway", "skyline", "bridge", "street", "night", "東京"],
    "garden": ["rose", "tulip", "petal", "bee", "leaf", "seed", "moss", "fern"],
}
AWKWARD_NAME = "[bold]Tom's[/bold] \x1b[31m Menagerie"


def photo(photo_id, group, owner, tags, name=None):
    return {
        "group": group,
        "group_name": name or f"Pool {group}",
        "id": photo_id,
        "owner": owner,
        "tags": " ".join(tags),
    }


def subject_photos(subjects=SUBJECTS, groups_each=3):
    """Specialist groups such as zoo0 and zoo1. Each fan shares with all of a subject's but one."""
    chance, photos = random.Random(0), []
    for subject, tags in subjects.items():
        for number in range(groups_each):
            name = AWKWARD_NAME if (subject, number) == ("zoo", 0) else None
            for fan in range(24):
                for copy in range(2 * (fan % 3 != number)):
                    photo_id = f"{subject}-{number}-{fan}-{copy}"
                    chosen = chance.sample(tags, 4)
                    photos.append(
                        photo(photo_id, f"{subject}{number}", f"{subject}-fan{fan}", chosen, name)
                    )
    return photos


def whole_corpus():
    """The specialists, a far larger catch-all, and a group of one photo."""
    chance = random.Random(1)
    everything = [
        photo(f"any-{n}", "anything", f"visitor{n}", chance.sample(tags, 4))
        for n, tags in enumerate(list(SUBJECTS.values()) * 200)
    ]
    return [*subject_photos(), *everything, photo("lone", "tiny", "loner", ["rose", "d750"])]


def add(folder, photos, name="photos"):
    import_files(folder, [write_csv(folder.root.parent / f"{name}.csv", photos)])


def analysed(directory, photos, settings=""):
    folder = DataFolder(directory / "data").create()
    write_settings(folder, settings)
    add(folder, photos)
    build(folder, ["search_index"])
    return folder
