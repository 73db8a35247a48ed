"""The ready-made worlds. The same arguments always give the same world."""

import math

import numpy as np

from flickr_assets.simulator.planting import GroupPlan, plant
from flickr_assets.simulator.population import populate
from flickr_assets.simulator.subjects import SUBJECTS
from flickr_assets.simulator.vocabulary import Tagging
from flickr_assets.simulator.world import World


def _plan(name: str, photo_count: int, subjects: str) -> GroupPlan:
    return GroupPlan(name, photo_count, [list(SUBJECTS).index(word) for word in subjects.split()])


def tiny(seed: int = 0) -> World:
    """Three featured groups of 30 to 70 photos, two more, 15 users, and some awkward text."""
    plans = [
        _plan("Land & Sea", 60, "sunsets mountains waves"),
        _plan("Big Cats", 40, "tigers jaguars"),
        _plan("Editor's Choice", 25, "waves tigers cars"),
        _plan("Sunset Club", 0, "sunsets"),
        _plan("Tiger Club", 0, "tigers"),
    ]
    world = plant(
        np.random.default_rng(seed),
        plans,
        owner_count=12,
        tagging=Tagging(),
        reposts=1.0,
        stream_limit=20,
        bystander_count=3,
    )
    titles = ['<b>"Bold" & [red]brash[/red]</b>', "=1+1", "夕焼け 🌅", ""]
    for photo_id, title in zip(world.pools["photo_id"], titles, strict=False):
        world.edit_photo(photo_id, title=title)
    return world


def demo(seed: int = 0) -> World:
    """Eleven featured groups with 2,000 photos, and a small club for each subject."""
    plans = [
        _plan("Anything Goes", 360, "flowers cars sunsets tigers skylines mountains"),
        _plan("Wild Landscapes", 260, "mountains deserts forests waves sunsets"),
        _plan("Wildlife Watch", 220, "birds tigers butterflies jaguars"),
        _plan("Coast & Sea", 190, "waves harbours sunsets birds"),
        _plan("After Dark", 160, "skylines sunsets stars"),
        _plan("City Life", 150, "facades cars skylines"),
        _plan("Wings, Wheels & Sails", 150, "aircraft cars harbours"),
        _plan("In the Garden", 140, "flowers butterflies birds"),
        _plan("Patterns & Textures", 140, "jaguars facades deserts tigers"),
        _plan("Hikers' Trail Log", 120, "forests mountains stars"),
        _plan("Jungle Cats", 110, "tigers forests jaguars"),
    ]
    plans += [_plan(f"Only {subject.title()}", 0, subject) for subject in SUBJECTS]
    world = plant(
        np.random.default_rng(seed),
        plans,
        owner_count=160,
        tagging=Tagging(untagged_share=0.05),
        reposts=1.2,
        stream_limit=60,
        bystander_count=40,
    )
    # As in real pools, a few photos were posted to the wrong group.
    pooled = world.photos.join(world.pools, on="photo_id", how="semi", maintain_order="left")
    for number, group_id in enumerate(world.group_ids):
        subjects = world.themes.filter(group_id=group_id)["subject"].to_list()
        foreign = pooled.remove(pooled["subject"].cast(str).is_in(subjects))
        for photo_id in foreign["photo_id"].sort().sample(2, seed=seed + number):
            world.add_to_pool(group_id, photo_id)
    return world


def lin(seed: int = 0) -> World:
    """The size of Lin's study: 120 groups, 111,108 photos and 8,117 users."""
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(0, 0.7, 120).clip(max=3.5)
    plans = [
        GroupPlan(f"Group {number}", size, rng.choice(200, rng.integers(3, 9), False).tolist())
        for number, size in enumerate(rng.multinomial(111_108, weights / weights.sum()), 1)
    ]
    return plant(rng, plans, owner_count=8_117, tagging=Tagging(rare_word_count=60_000))


def one_group(photo_count: int, theme_count: int = 5, seed: int = 0) -> World:
    """One group of any size, with an owner for every 14 photos."""
    return plant(
        np.random.default_rng(seed),
        [GroupPlan("One Group", photo_count, range(theme_count))],
        owner_count=max(1, photo_count // 14),
        tagging=Tagging(rare_word_count=photo_count // 2),
    )


def negoescu(scale: float = 1.0, seed: int = 0) -> World:
    """The size of Negoescu's study, times `scale`: 22,414 users, 6.9M photos, 51,407 groups.

    The 120 largest groups, times `scale`, are featured.
    """
    return populate(
        np.random.default_rng(seed),
        user_count=math.ceil(22_414 * scale),
        photo_count=math.ceil(6_926_622 * scale),
        group_count=math.ceil(51_407 * scale),
        featured_count=math.ceil(120 * scale),
        tagging=Tagging(0.32, thoroughness=0.51, rare_word_count=math.ceil(4_000_000 * scale)),
    )
