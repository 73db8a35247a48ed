"""A few small, uneven groups, as files."""

import random

from flickr_assets.importers.store import import_files
from tests.helpers import write_csv, write_settings

SUBJECTS = [
    ["sea", "wave", "sand", "gull"],
    ["peak", "snow", "rock", "hut"],
    ["tram", "neon", "roof"],
]


def themed_rows(first_id, count):
    chance = random.Random(first_id)
    return [
        {
            "id": first_id + n,
            "owner": f"{100 + n % 3 * 10 + chance.randrange(4)}@N01",
            "title": f"Photo {n}",
            "dateupload": 1_400_000_000 + n % 3 * 30_000_000 + chance.randrange(20_000_000),
            "tags": " ".join(chance.sample(SUBJECTS[n % 3], 2)),
        }
        for n in range(count)
    ]


def import_groups(folder, directory, **groups):
    """Import rows by group, with settings that keep the fits short."""
    write_settings(folder, "[themes]\nmax_k = 4")
    import_files(folder, [write_csv(directory / f"{g}.csv", rows) for g, rows in groups.items()])


def computed(events):
    return {(event.result.asset, event.result.group_id) for event in events}
