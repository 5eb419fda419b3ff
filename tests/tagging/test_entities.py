import random

import numpy as np
import pytest
from seqeval import scheme as schemes
from seqeval.metrics.sequence_labeling import get_entities

from evalcore.tagging.entities import Scheme, is_scheme

TYPES = ["LOC", "creative-work"]


@pytest.mark.parametrize("tags", ["O B-PER I-PER", "B-NP I-NP", "O S-LOC", "O I-PER", "B I O", "O U-X L-X", "o b_x"])
def test_entity_tags_are_recognised(tags):
    assert is_scheme(tags.split())


@pytest.mark.parametrize("tags", ["O", "NOUN B-X", "S-BAR E-mail", "I O", "B I", "S O B I L U", "-LRB- IN", "O B-X I"])
def test_other_tags_are_not(tags):
    assert not is_scheme(tags.split())


def found_in(sentence, strictly=None):
    tags = sorted(set(sentence))
    codes = np.array([tags.index(tag) for tag in sentence])
    found = Scheme(tags, TYPES).entities(codes, codes * 0, strictly)
    return list(zip([TYPES[kind] for kind in found.type], found.first, found.last, strict=True))


def scheme_of(sentence, expected=None):
    tags = sorted(set(sentence))
    codes = np.array([tags.index(tag) for tag in sentence])
    return Scheme(tags, TYPES).name_of(codes, codes * 0, expected)


def seqevals(sentence, oracle):
    return [(entity.tag, entity.start, entity.end - 1) for entity in schemes.Tokens(sentence, oracle).entities]


@pytest.mark.parametrize(
    ("prefixes", "name", "oracle"),
    [
        ("BI", "IOB2", schemes.IOB2),
        ("IE", "IOE2", schemes.IOE2),
        ("BIES", "BIOES", schemes.IOBES),
        ("BILU", "BIOES", schemes.BILOU),
    ],
)
def test_entities_in_random_tags_equal_seqevals(prefixes, name, oracle):
    rng = random.Random(0)
    tags = ["O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in TYPES)]
    for _ in range(400):
        sentence = rng.choices(tags, k=rng.randint(1, 10))
        assert found_in(sentence, name) == seqevals(sentence, oracle)
        assert "U" in prefixes or found_in(sentence) == get_entities(sentence)


def written(entities, length, name):
    tags = ["O"] * length
    for kind, first, last in entities:
        marks = ["I"] * (last - first + 1)
        after = any(other == kind and end == first - 1 for other, _, end in entities)
        before = any(other == kind and start == last + 1 for other, start, _ in entities)
        if name in ("IOB2", "BIOES") or (name == "IOB1" and after):
            marks[0] = "B"
        if name in ("IOE2", "BIOES") or (name == "IOE1" and before):
            marks[-1] = "S" if marks[-1] == "B" else "E"
        tags[first : last + 1] = [f"{mark}-{kind}" for mark in marks]
    return tags


@pytest.mark.parametrize("name", ["IOB1", "IOB2", "IOE1", "IOE2", "BIOES"])
def test_each_scheme_is_told_from_its_tags_and_gives_its_entities_back(name):
    rng = random.Random(1)
    for _ in range(20):
        entities, at = [], 0
        for _ in range(60):
            at += rng.choice([0, 1, 2])
            entities.append((rng.choice(TYPES), at, (at := at + rng.randint(1, 3)) - 1))
        tags = written(entities, at, name)
        assert found_in(tags, name) == entities
        assert {scheme_of(tags, expected) for expected in (None, "IOB1", "IOB2", "IOE1", "IOE2", "BIOES")} == {name}


def test_iob1_and_ioe1_equal_seqevals_and_refuse_a_mark_that_parts_nothing():
    for tags, name in (("I-LOC B-LOC I-LOC O I-LOC I-creative-work", "IOB1"), ("I-LOC E-LOC I-LOC O I-LOC", "IOE1")):
        assert found_in(tags.split(), name) == seqevals(tags.split(), getattr(schemes, name))
    assert found_in(["O", "B-LOC"], "IOB1") == found_in(["E-LOC", "O"], "IOE1") == []


def test_a_taggers_slips_do_not_change_its_scheme():
    sloppy = ["I-LOC", "O"] * 12 + ["B-LOC", "O"] * 8
    assert scheme_of(sloppy, "IOB2") == scheme_of(["I-LOC", "O"], "IOB2") == "IOB2"


def test_a_sentence_break_ends_an_entity():
    assert Scheme(["B-X", "I-X"], ["X"]).entities(np.array([0, 1]), np.array([0, 1])).first.tolist() == [0, 1]
