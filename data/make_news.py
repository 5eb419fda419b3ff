"""The news sample: invented briefs made from templates, with spans by simulated annotators and simulated models."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

N_DOCUMENTS = 120
NAMES = {
    "PER": [
        "Mira Oduya",
        "Tomas Verhage",
        "Ines Carvalho",
        "Jun Takemori",
        "Petra Lindqvist",
        "Omar Haddou",
        "Leila Marsh",
    ],
    "ORG": [
        "Norvane Rail",
        "Brightwell Foods",
        "Calder Water Trust",
        "Halden Institute",
        "Ostrava Glass Works",
        "Kestrel Air",
    ],
    "LOC": ["Lisbon", "Port Elwin", "Lake Sorrel", "Nairobi", "Upper Maren", "Osaka", "New Tarvin"],
    "DATE": ["3 March", "Tuesday", "last winter", "early June", "14 October", "next spring"],
}
SENTENCES = {
    "business": [
        "{ORG} will open a plant near {LOC} by {DATE}.",
        "Director {PER} told investors that {ORG} had cut its debt.",
        "Shares in {ORG} fell on {DATE} after talks with {ORG} ended.",
        "Analyst {PER} expects prices in {LOC} to keep rising.",
        "Sales were flat, and no forecast was given.",
    ],
    "local": [
        "Mayor {PER} opened the new library in {LOC} on {DATE}.",
        "The road to {LOC} stays closed until {DATE}.",
        "Volunteers from {ORG} cleared the beach at {LOC}.",
        "Teacher {PER} thanked {PER} for the gift.",
        "Residents are asked to keep their windows shut.",
    ],
}
_TAKEN_FOR = {"PER": "ORG", "ORG": "LOC", "LOC": "ORG", "DATE": "DATE"}

Span = tuple[int, int, str]


@dataclass(frozen=True)
class Marker:
    """How a simulated source departs from the intended spans. Each number is a chance for one span."""

    miss: float
    widen: float
    """Takes in the word before, such as a title."""
    mistype: float
    invent: float
    """Marks the document's first word; a chance for one document."""
    blind_to: str = ""
    """Misses this type more than half of the time."""

    def mark(self, text: str, intended: list[Span], random: np.random.Generator) -> list[Span]:
        spans = []
        for start, end, kind in intended:
            missed, widened, mistyped = random.random(3)
            if missed < (0.6 if kind == self.blind_to else self.miss):
                continue
            if widened < self.widen and (before := re.search(r"\w+ $", text[:start])):
                start = before.start()
            spans.append((start, end, _TAKEN_FOR[kind] if mistyped < self.mistype else kind))
        first_word = text.index(" ")
        if random.random() < self.invent and all(start > first_word for start, _, _ in spans):
            spans.insert(0, (0, first_word, "ORG"))
        return spans


ANNOTATORS = {
    "sim_annotator_1": Marker(miss=0.03, widen=0.03, mistype=0.02, invent=0.02),
    "sim_annotator_2": Marker(miss=0.04, widen=0.15, mistype=0.03, invent=0.03),
    "sim_annotator_3": Marker(miss=0.06, widen=0.04, mistype=0.06, invent=0.05, blind_to="DATE"),
}
TAGGER = Marker(miss=0.10, widen=0.03, mistype=0.08, invent=0.08)
QUOTER = Marker(miss=0.02, widen=0.22, mistype=0.02, invent=0.10)


def files(seed: int) -> dict[str, str]:
    """The annotators as doccano exports them, a model as spaCy-style spans, and one as an LLM's quoted strings."""
    random = np.random.default_rng(seed)
    records: dict[str, list[dict[str, Any]]] = {name: [] for name in (*ANNOTATORS, "sim_tagger", "sim_llm")}
    for number in range(1, N_DOCUMENTS + 1):
        desk = str(random.choice(list(SENTENCES)))
        text, intended = _brief(desk, random)
        about = {"id": f"N{number:03}", "text": text}
        for name, annotator in ANNOTATORS.items():
            records[name].append(about | {"desk": desk, "label": annotator.mark(text, intended, random)})
        tagged = [
            {"start": start, "end": end, "label": kind} for start, end, kind in TAGGER.mark(text, intended, random)
        ]
        records["sim_tagger"].append(about | {"spans": tagged})
        quotes = [{"text": text[start:end], "type": kind} for start, end, kind in QUOTER.mark(text, intended, random)]
        if random.random() < 0.03:
            quotes.append({"text": "the company", "type": "ORG"})
        records["sim_llm"].append({"id": about["id"], "entities": quotes})
    return {f"news/{name}.jsonl": "".join(json.dumps(row) + "\n" for row in rows) for name, rows in records.items()}


def _brief(desk: str, random: np.random.Generator) -> tuple[str, list[Span]]:
    template = " ".join(random.choice(SENTENCES[desk], random.integers(1, 4), replace=False))
    unused = {kind: random.permutation(names).tolist() for kind, names in NAMES.items()}
    text, spans = "", []
    for place, part in enumerate(re.split(r"\{(\w+)\}", template)):
        if place % 2:
            name = unused[part].pop()
            spans.append((len(text), len(text) + len(name), part))
            text += name
        else:
            text += part
    return text, spans
