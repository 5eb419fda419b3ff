"""All that a set of files gave: one study for each question, over the same items."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalcore.arrays import Ints
from evalcore.study.data import Study
from evalcore.study.notes import Note

ONLY_QUESTION = ""
"""The name of the question in files that ask only one."""


@dataclass(frozen=True, eq=False)
class Project:
    studies: Mapping[str, Study]
    """By question, in the order of the files."""

    @property
    def first(self) -> Study:
        return next(iter(self.studies.values()))

    def noting(self, *notes: Note) -> Project:
        """With notes that concern every question, ahead of their own."""
        return Project({name: replace(study, notes=(*notes, *study.notes)) for name, study in self.studies.items()})

    @cached_property
    def fingerprint(self) -> str:
        """A digest of who gave which label to which item. Saved studies hold it, so its recipe must not change."""
        digest = hashlib.sha256()
        for study in self.studies.values():
            names = [study.space.names, study.annotators, [source.name for source in study.predictions]]
            digest.update(json.dumps([*names, [source.name for source in study.undecided]]).encode())
            digest.update("\n".join(study.ids().tolist()).encode())
            for numbers in _numbers(study):
                digest.update(numbers.astype("<i8").tobytes())
        return digest.hexdigest()


def _numbers(study: Study) -> Iterator[Ints]:
    votes = study.judgments
    who = votes.count if votes.annotator is None else votes.annotator
    assert who is not None
    yield np.sort((who.astype(np.int64) * len(study.items) + votes.item) * len(study.space.names) + votes.label)
    if study.gold is not None:
        yield study.gold
    for source in (*study.predictions, *study.undecided):
        yield source.codes
    for column in (study.group, study.folds, *(source.folds for source in study.predictions)):
        if column is not None:
            yield column.codes
