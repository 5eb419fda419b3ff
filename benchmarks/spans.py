"""Spans: a race against nervaluate, the growth with one document's spans, and the coverage of the intervals.

`python -m benchmarks.spans [race] [growth] [coverage]`. Times are of the CPU.
"""

from __future__ import annotations

import io
import json
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import evalcore
from benchmarks.timing import Timed, duration, header, race, row
from evalcore import Study
from evalcore.study.data import Judgments, Source
from evalcore.study.labels import LabelSpace
from evalcore.study.markings import Markings
from evalcore.tagging.spans import Spans

TYPES = ("LOC", "MISC", "ORG", "PER")
_SLOT = 20
_SCHEMES = {"strict": "strict", "exact": "exact", "partial": "partial", "type": "ent_type"}


def _intended(rng: np.random.Generator, sizes: Any) -> Spans:
    """So many spans in each document, each in a slot of its own."""
    document = np.repeat(np.arange(len(sizes)), sizes)
    start = _SLOT * (np.arange(len(document)) - np.repeat(np.cumsum(sizes) - sizes, sizes))
    return Spans(document, start, start + 8, rng.choice(len(TYPES), len(start), p=[0.3, 0.05, 0.25, 0.4]))


def _noisy(rng: np.random.Generator, spans: Spans, slip: Any) -> Spans:
    """Each span is missed, moved away, widened or mistyped, each with the chance `slip`."""
    missed, moved, widened, mistyped = rng.random((4, len(spans))) < slip
    start = spans.start + 10 * moved
    kind = np.where(mistyped, (spans.type + 1) % len(TYPES), spans.type)
    return Spans(spans.document, start, start + 8 + widened, kind).take(~missed)


def _study(n_documents: int, gold: Spans, model: Spans, *people: Spans) -> Study:
    markings, codes = Markings(pd.Index([""] * n_documents, dtype=str)), []
    for spans in (gold, model, *people):
        markings, own = markings.adding(np.arange(n_documents), spans)
        codes.append(own)
    return Study(
        items=pd.RangeIndex(1, n_documents + 1),
        space=LabelSpace(TYPES, spans=markings),
        gold=codes[0],
        predictions=(Source("model", codes[1]),),
        judgments=Judgments.from_columns({f"a{at}": own for at, own in enumerate(codes[2:])}),
    )


def _cpu(work: Callable[[], Any]) -> Timed:
    start = time.process_time()
    answer = work()
    return Timed(time.process_time() - start, answer)


def _scores(study: Study) -> list[float]:
    spans = evalcore.score_models(study).to_dict()["models"]["model"]["spans"]
    return [spans[scheme]["f1"]["value"] for scheme in _SCHEMES]


def _file(name: str, documents: list[list[dict[str, Any]]]) -> io.BytesIO:
    text = "abcdefghi " * 10
    lines = (
        json.dumps({"id": at, "text": text, "label": [[span["start"], span["end"] + 1, span["label"]] for span in own]})
        for at, own in enumerate(documents)
    )
    file = io.BytesIO("\n".join(lines).encode())
    file.name = name
    return file


def against_nervaluate() -> None:
    from nervaluate import Evaluator

    rng, n = np.random.default_rng(0), 100_000
    gold = _intended(rng, np.full(n, 5))
    model, listed = _noisy(rng, gold, 0.05), []
    for spans in (gold, model):
        documents: list[list[dict[str, Any]]] = [[] for _ in range(n)]
        for document, start, end, kind in spans.rows():
            documents[document].append({"start": start, "end": end - 1, "label": TYPES[kind]})
        listed.append(documents)

    def theirs() -> list[float]:
        overall = Evaluator(*listed, tags=list(TYPES), loader="dict").evaluate()["overall"]
        return [overall[name].f1 for name in _SCHEMES.values()]

    _scores(_study(2, *[_intended(rng, [1, 1])] * 2))  # Loads the modules.
    ours, peer = _cpu(lambda: _scores(_study(n, gold, model))), _cpu(theirs)
    header("Work", "Peer", "Peer's time", "Evalcore's", "Times as fast", "Target")
    race("100,000 documents, 500,000 spans: four schemes, by type, with intervals", "nervaluate", ours, peer, target=10)
    files = _file("gold.jsonl", listed[0]), _file("model.jsonl", listed[1])
    print(f"\nReading the same from two doccano files: {duration(_cpu(lambda: evalcore.load(*files)).seconds)}\n")


def growth() -> None:
    header("Spans in one document", "Side by side", "All nested")
    for n in (1_000, 10_000, 100_000):
        rng, at = np.random.default_rng(0), np.arange(n)
        gold = _intended(rng, [n])
        nested = [Spans(0 * at, at, 3 * n + shift - 2 * at, 0 * at) for shift in (0, 1)]
        studies = _study(1, gold, _noisy(rng, gold, 0.05)), _study(1, *nested)
        row(
            f"{n:,}",
            *(duration(min(_cpu(partial(_scores, replace(study))).seconds for _ in range(2))) for study in studies),
        )
    print()


def _sampled(rng: np.random.Generator, n: int, size: float, slip: float) -> dict[str, dict[str, float]]:
    """Documents differ in length and in how hard they are."""
    gold = _intended(rng, rng.poisson(size * rng.gamma(2, 0.5, n)))
    hardness = slip * rng.beta(1, 3, n)[gold.document] * 4
    study = _study(n, gold, *(_noisy(rng, gold, hardness) for _ in range(4)))
    scores = evalcore.score_models(study).to_dict()["models"]["model"]["spans"]
    agreement = evalcore.measure_agreement(study).to_dict()["spans"]
    return {
        "Strict F1": scores["strict"]["f1"],
        "Partial F1": scores["partial"]["f1"],
        "Agreement, exact": agreement["exact"],
        "Agreement, overlap": agreement["overlap"],
        "Kappa on types": agreement["type_kappa"],
    }


def coverage(runs: int = 200) -> None:
    """The truth is the value on 600,000 spans."""
    for place, (n, size, slip) in enumerate([(10, 40, 0.05), (30, 3, 0.05), (50, 3, 0.01), (200, 3, 0.1)]):
        rng = np.random.default_rng(place)
        truth = {name: found["value"] for name, found in _sampled(rng, round(600_000 / size), size, slip).items()}
        if not place:
            header("Documents", "Spans in each", "Slips", *truth)
        samples = [_sampled(rng, n, size, slip) for _ in range(runs)]
        held = (np.mean([each[name]["low"] <= truth[name] <= each[name]["high"] for each in samples]) for name in truth)
        row(str(n), str(size), f"{slip:.0%}", *(f"{share:.0%}" for share in held))


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {"race": against_nervaluate, "growth": growth, "coverage": coverage}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
