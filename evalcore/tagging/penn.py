"""Penn Treebank tags as universal part-of-speech tags (Universal Dependencies, version 2)."""

from collections.abc import Iterable

import numpy as np

from evalcore.arrays import Bools, Ints
from evalcore.tagging.repairs import plain
from evalcore.tagging.streams import Words

_BY_UNIVERSAL = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS ADD",
    "PUNCT": ". , : `` '' \" ( ) -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- HYPH NFP",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS GW XX",
}
TABLE = {tag: universal for universal, tags in _BY_UNIVERSAL.items() for tag in tags.split()}
"""The usual universal tag of each Penn tag, whatever the word."""
UNIVERSAL = frozenset({*_BY_UNIVERSAL, "SCONJ"})

# Where the universal tagset draws a line that Penn's does not, a right Penn tag can still map wrongly.
_ALSO = {
    "ADP": "TO",
    "ADV": "RP CC",
    "AUX": "VB VBD VBG VBN VBP VBZ",
    "DET": "WP",
    "NUM": "LS",
    "PRON": "DT WDT",
    "SCONJ": "IN TO WRB",
    "SYM": "NFP IN CC , HYPH",
    "X": "ADD",
}

_VERBS = _BY_UNIVERSAL["VERB"]
_BE = "be am is are was were been being 'm 're 's m re s r ai"
_HAVE = "have has had having 've 'd ve"
_DO = "do does did"
_INDEFINITE = " ".join(a + b for a in ("some", "any", "every", "no") for b in ("thing", "one", "body")) + " none"
_SUBORDINATORS = "if that because while whether although though unless whereas so since once"
_EMOTICONS = " ".join(eyes + nose + mouth for eyes in ":;=" for nose in ("", "-") for mouth in ")(dp/")
_NOMINAL = "NN NNS NNP NNPS JJ JJR JJS CD"
_MODIFIERS = "RB RBR RBS"
_REACH = 4


def to_universal(tags: Words, words: Words | None) -> list[str]:
    """The universal tag of each token. Rules read the word and the tagger's own neighbouring tags, never gold's.

    A tag that is not a Penn tag stays as it is. Without words only the table applies.
    """
    result = np.array([TABLE.get(tag.upper(), tag) for tag in tags.forms], dtype=object)[tags.codes]
    if words is not None:
        for universal, applies in _rules(_Context(tags, words)):
            result[applies] = universal
    universals: list[str] = result.tolist()
    return universals


def read_by_rules(words: Iterable[str]) -> Bools:
    """Whether any rule asks for each word. These are function words and signs; to the rules all others are alike."""
    nothing = Words(np.empty(0, dtype=np.int32), [], np.empty(0, dtype=np.int32))
    _rules(context := _Context(nothing, nothing))
    return np.array([plain(word) in context.asked_for for word in words], dtype=bool)


def can_mean(penn: str, universal: str) -> bool:
    """Whether a word that rightly has this Penn tag may rightly have this universal tag.

    What holds for only a few words, such as PRON for NN, is left to the rules.
    """
    return TABLE.get(penn.upper()) == universal.upper() or penn.upper() in _ALSO.get(universal.upper(), "").split()


class _Context:
    def __init__(self, tags: Words, words: Words) -> None:
        self.tags, self.words = tags, words
        self.tag_forms = [tag.upper() for tag in tags.forms]
        self.word_forms = [plain(word) for word in words.forms]
        self.asked_for: set[str] = set()

    def tag(self, wanted: str) -> Bools:
        return _among(self.tag_forms, wanted, self.tags.codes)

    def word(self, wanted: str) -> Bools:
        self.asked_for.update(wanted.split())
        return _among(self.word_forms, wanted, self.words.codes)

    def next(self, marked: Bools) -> Bools:
        """Whether the next token of the same sentence is marked."""
        return np.append(marked[1:] & (self.words.sentence[1:] == self.words.sentence[:-1]), False)

    def soon(self, marked: Bools, passing: Bools) -> Bools:
        """Whether a marked token follows, with only a few tokens of the `passing` kind between."""
        found = self.next(marked)
        for _ in range(_REACH):
            found = self.next(marked | (passing & found))
        return found


def _rules(at: _Context) -> list[tuple[str, Bools]]:
    """Each rule's universal tag and the tokens that it applies to; a later rule outranks an earlier one."""
    verb, adverb, preposition = at.tag(_VERBS), at.tag(_MODIFIERS), at.tag("IN")
    subject = at.word("i you he she it we they")
    there = at.tag("EX")
    existential = np.roll(at.next(verb) & there, 1)
    noun_follows = at.soon(at.tag(_NOMINAL), at.tag("RB RBR RBS VBN VBG `` $ DT PRP$"))
    return [
        ("AUX", verb & at.word(_BE) & ~existential),
        ("AUX", verb & at.word(_HAVE) & at.soon(at.tag("VBN VBD"), adverb | subject)),
        ("AUX", verb & at.word(_DO) & ~at.tag("VB") & at.soon(at.tag("VB VBP"), adverb | subject)),
        ("AUX", verb & at.word(_DO) & at.next(at.word("not n't nt") | (subject & ~at.word("it")))),
        ("PART", adverb & at.word("not n't nt")),
        ("ADP", at.tag("TO") & at.next(at.tag(f"{_NOMINAL} DT PRP PRP$ $"))),
        ("SCONJ", preposition & at.word(_SUBORDINATORS) & ~(at.word("since") & at.next(at.tag("CD NNP RB")))),
        ("SCONJ", preposition & at.next(at.tag("VBG") | at.word("i he she we they"))),
        ("PRON", at.tag("NN") & at.word(_INDEFINITE)),
        ("PRON", at.tag("DT") & at.word("this that these those") & ~noun_follows),
        ("PRON", at.tag("WDT") & (at.word("that") | ~at.next(at.tag("NN NNS JJ")))),
        ("SYM", (at.tag("NN") & at.word("%")) | (at.tag("NFP") & at.word(_EMOTICONS))),
    ]


def _among(forms: list[str], wanted: str, codes: Ints) -> Bools:
    members = set(wanted.split())
    return np.array([form in members for form in forms], dtype=bool)[codes]
