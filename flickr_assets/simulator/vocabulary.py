"""The words of one world, and how its photos get tags and titles from them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from flickr_assets.simulator import subjects

_SYLLABLES = pl.Series([first + second for first in "bdfgklmnprstvz" for second in "aeiou"])
_TAGS_A_SUBJECT = 18
_TITLES_A_SUBJECT = 6
_NO_TAG = np.iinfo(np.int32).max


def skewed(rng: np.random.Generator, choices: int, size: int, power: float = 1.0) -> np.ndarray:
    """Ranks below `choices`, drawn with Zipf's law."""
    cumulative = np.cumsum(np.arange(1.0, choices + 1) ** -power)
    return np.searchsorted(cumulative, rng.random(size) * cumulative[-1]).astype(np.int32)


def made_up_words(count: int) -> pl.Series:
    """Distinct words of four syllables. They hold no digits, which tag filters drop."""
    base = len(_SYLLABLES)
    scrambled = np.arange(1, count + 1) * 7_654_321 % base**4
    syllables = [_SYLLABLES.gather(scrambled // base**place % base) for place in range(4)]
    return pl.select(pl.concat_str(syllables)).to_series()


@dataclass(frozen=True)
class Tagging:
    """How thoroughly a world's owners tag."""

    untagged_share: float = 0.08
    thoroughness: float = 0.85
    """The chance that each of a tagged photo's ten or so possible tags is given."""
    rare_word_count: int = 0
    """The size of the long tail of made-up words that belong to no subject."""


class Vocabulary:
    """The written subjects first, then as many of made-up words as the world needs."""

    def __init__(self, rng: np.random.Generator, subject_count: int, tagging: Tagging) -> None:
        self._tagging = tagging
        written = list(subjects.SUBJECTS.values())[:subject_count]
        extra = subject_count - len(written)
        made_up = made_up_words(extra * _TAGS_A_SUBJECT + tagging.rare_word_count)
        # Drawn with replacement, so that made-up words have several meanings too.
        extra_tags = made_up.gather(
            rng.integers(max(extra, 1) * _TAGS_A_SUBJECT, size=extra * _TAGS_A_SUBJECT)
        )
        extra_names = made_up.head(extra)
        self.subject_names = pl.concat(
            [pl.Series(list(subjects.SUBJECTS)[:subject_count]), extra_names]
        )
        self._titles = pl.concat(
            [
                pl.Series([title for subject in written for title in subject.titles.split(";")]),
                extra_tags.gather_every(_TAGS_A_SUBJECT // _TITLES_A_SUBJECT).str.to_titlecase(),
            ]
        )
        written_tags = pl.Series([tag for subject in written for tag in subject.tags.split()])
        kinds = {
            "subject": pl.concat([written_tags, extra_tags]),
            "general": pl.Series(subjects.GENERAL_TAGS.split()),
            "camera": pl.Series(subjects.CAMERA_TAGS.split()),
            "place": pl.Series(subjects.PLACE_TAGS.split()),
            "machine": pl.Series(subjects.MACHINE_TAGS.split()),
            "rare": made_up.tail(tagging.rare_word_count),
        }
        self._words = pl.concat(kinds.values())
        ends = np.cumsum([len(words) for words in kinds.values()])
        self._codes = dict(
            zip(kinds, np.split(np.arange(ends[-1], dtype=np.int32), ends[:-1]), strict=True)
        )

    def titles(self, rng: np.random.Generator, subject: np.ndarray) -> pl.Series:
        """A title for each photo: of its subject, or the camera's file name."""
        count = len(subject)
        choice = subject * _TITLES_A_SUBJECT + rng.integers(_TITLES_A_SUBJECT, size=count)
        file_names = pl.Series([f"IMG_{number:04}" for number in range(10_000)])
        unnamed = len(self._titles) + rng.integers(len(file_names), size=count)
        return pl.concat([self._titles, file_names]).gather(
            np.where(rng.random(count) < 0.1, unnamed, choice)
        )

    def tags(
        self, rng: np.random.Generator, batch: np.ndarray, owner: np.ndarray, subject: np.ndarray
    ) -> pl.Series:
        """A line of tags for each photo. `owner` and `subject` are those of each batch.

        Most tags are given to a whole batch at once, and each owner has habits of their own.
        """
        batches, photos = len(owner), len(batch)

        def sometimes(codes: np.ndarray, chance: float = self._tagging.thoroughness) -> np.ndarray:
            return np.where(rng.random(len(codes)) < chance, codes, _NO_TAG).astype(np.int32)

        def of_subject(chosen: np.ndarray) -> np.ndarray:
            return chosen * _TAGS_A_SUBJECT + skewed(rng, _TAGS_A_SUBJECT, len(chosen), 0.8)

        def any_of(kind: str, size: int, power: float = 0.7) -> np.ndarray:
            return self._codes[kind][skewed(rng, len(self._codes[kind]), size, power)]

        def habit(kind: str) -> np.ndarray:
            return sometimes(any_of(kind, owner.max() + 1), 0.6 * self._tagging.thoroughness)[owner]

        by_batch = [sometimes(of_subject(subject)) for _ in range(4)]
        by_batch += [habit("camera"), habit("place"), sometimes(any_of("general", batches))]
        by_batch.append(sometimes(any_of("machine", batches), 0.03))
        by_photo = [sometimes(of_subject(subject[batch])) for _ in range(2)]
        if self._tagging.rare_word_count:
            by_batch.append(sometimes(any_of("rare", batches, 1.0)))
            by_photo.append(sometimes(any_of("rare", photos, 0.4)))

        codes = np.column_stack([column[batch] for column in by_batch] + by_photo)
        codes[(rng.random(batches) < self._tagging.untagged_share)[batch]] = _NO_TAG
        codes.sort(axis=1)
        codes[:, 1:][codes[:, 1:] == codes[:, :-1]] = _NO_TAG
        words = self._words.extend_constant(None, 1)
        lines = []
        for block in np.array_split(codes, photos // 500_000 + 1):
            columns = [words.gather(np.minimum(column, len(words) - 1)) for column in block.T]
            lines.append(pl.select(pl.concat_str(columns, separator=" ", ignore_nulls=True)))
        return pl.concat(lines, rechunk=True).to_series()
