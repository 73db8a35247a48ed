"""Search and recommendations on held-out memberships, beside popularity, name matching and BM25.

A quarter of all (user, group) memberships are held out with their photos, and as many single photos
of the memberships that stay. Topics and the index are built from the rest. Each task must then find
the group, and is scored by mean reciprocal rank:

- search: from one random tag of one photo of a held-out membership;
- photo: from such a photo, or from a held-out single photo;
- user: from what remains of a user, among the groups that they no longer share with.

The product answers through its SQL macros. Every method's ties and unlisted groups are in random
order. Weights were chosen on twelve of the parks and on the lenses, with other splits; the
landmarks had no part in that.
"""

import re
from collections import Counter, defaultdict

import numpy as np
import polars as pl

from benchmarks import memberships
from benchmarks.harness import report
from flickr_assets.storage.database import literal
from flickr_assets.storage.frames import register

SPLITS = 3
QUERIES = 150
MEMBERSHIP = ["user_id", "group_id"]


def split(shares, seed):
    """The training shares, a photo of each held-out membership, and the held-out single photos."""
    shuffled = shares.sort("group_id", "photo_id").sample(fraction=1, shuffle=True, seed=seed)
    firsts = shuffled.unique(MEMBERSHIP, keep="first", maintain_order=True)
    firsts = firsts.sample(fraction=1, shuffle=True, seed=seed)
    held, kept = firsts.head(len(firsts) // 4), firsts.tail(-(len(firsts) // 4))
    repeated = shares.filter(pl.len().over(MEMBERSHIP) > 1)
    singles = kept.join(repeated, on=MEMBERSHIP, how="semi", maintain_order="left").head(len(held))
    unseen = pl.concat([shares.join(held, on=MEMBERSHIP, how="semi"), singles])
    return shares.join(unseen, on="photo_id", how="anti"), held, singles


class PlainMethods:
    """Popularity, name matching and BM25 (k1 = 1.2, b = 0.75) over the groups' bags of tags."""

    def __init__(self, training):
        self.members = Counter(training.unique(MEMBERSHIP)["group_id"])
        self.names = {
            group: re.sub(r"\W", "", name.lower())
            for group, name in training.select("group_id", "name").unique().rows()
        }
        uses = training.explode("tags").drop_nulls("tags")
        self.lengths, self.counts = Counter(uses["group_id"]), defaultdict(dict)
        for tag, group, count in uses.group_by("tags", "group_id").len().rows():
            self.counts[tag][group] = count

    def scores(self, words):
        bm25, groups = Counter(), len(self.members)
        for word in words:
            found = self.counts.get(word, {})
            rarity = np.log(1 + (groups - len(found) + 0.5) / (len(found) + 0.5))
            for group, count in found.items():
                length = self.lengths[group] * groups / self.lengths.total()
                bm25[group] += rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))
        names = {
            group: sum(word in name or name in word for word in words)
            for group, name in self.names.items()
        }
        return {"popularity": self.members, "names": names, "BM25": bm25}


def reciprocal_rank(scores, wanted, candidates):
    """The expectation over random orders of ties."""
    values = np.array([scores.get(group, 0) for group in candidates])
    own = scores.get(wanted, 0)
    return np.mean(1 / np.arange((values > own).sum() + 1, (values >= own).sum() + 1))


def evaluate(shares, seed, found):
    training, held, singles = split(shares, seed)
    connection, plain = memberships.analysed(training), PlainMethods(training)
    groups, random = set(plain.members), np.random.default_rng(seed)

    def ask(task, macro, argument, words, wanted, candidates=groups):
        if wanted in candidates:
            query = f"select group_id, 1 / rank from {macro}({literal(argument)})"
            methods = plain.scores(words) | {"ours": dict(connection.execute(query).fetchall())}
            for method, scores in methods.items():
                found[task][method].append(reciprocal_rank(scores, wanted, candidates))

    returning = held.join(training, on="user_id", how="semi", maintain_order="left")
    for user, group in returning.select(MEMBERSHIP).head(QUERIES).rows():
        own = training.filter(user_id=user)
        words = set(own["tags"].explode().drop_nulls())
        ask("user", "recommend_for_user", user, words, group, groups - set(own["group_id"]))

    tagged = held.filter(pl.col("tags").list.len() > 0)
    for group, tags in tagged.select("group_id", "tags").head(2 * QUERIES).rows():
        word = random.choice(tags)
        ask("search", "search_groups", word, [word], group)

    photos = pl.concat([held.head(QUERIES // 2), singles.head(QUERIES // 2)])
    for name, frame in memberships.photo_tables(photos).items():
        register(connection, "added", frame)
        connection.execute(f"insert into {name} by name from added")
    for photo, group, tags in photos.select("photo_id", "group_id", "tags").rows():
        ask("photo", "recommend_for_photo", photo, tags, group)


if __name__ == "__main__":
    for corpus in (memberships.parks, memberships.landmarks, memberships.lenses):
        shares, found = corpus(), defaultdict(lambda: defaultdict(list))
        for seed in range(SPLITS):
            evaluate(shares, seed, found)
        for task, methods in found.items():
            means = {method: np.mean(ranks) for method, ranks in methods.items()}
            ours = means.pop("ours")
            others = ", ".join(f"{method} {mean:.3f}" for method, mean in means.items())
            what = f"{corpus.__name__}, {task}, {len(methods['ours'])} queries ({others})"
            report(what, ours, at_least=round(max(means.values()), 3))
