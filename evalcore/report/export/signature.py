"""What it takes to get a study's numbers again: the files, the gold rule, the settings, the seed and the version."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict

from evalcore.analysis.common.scored import scored_items
from evalcore.study.data import Study
from evalcore.study.memo import remembered
from evalcore.study.notes import InputError
from evalcore.study.options import ReportOptions
from evalcore.version import VERSION

_ALWAYS = ("scale", "zero_division", "macro_f1")
_ELSEWHERE = ("seed", "rule", "decisions", "anonymous")


def signature_parts(study: Study, options: ReportOptions) -> dict[str, str]:
    """Settings that are not listed have their defaults."""
    choices, defaults = asdict(ReportOptions.of(options)), asdict(ReportOptions())
    shown = (
        name for name in choices if name not in _ELSEWHERE and (name in _ALWAYS or choices[name] != defaults[name])
    )
    try:
        gold_standard = scored_items(study, options, need_models=False).gold_standard
        gold = gold_standard.description + (f" (rule: {gold_standard.rule})" if gold_standard.rule else "")
    except InputError:
        gold = "none"
    parts = {
        "Version": f"Evalcore {VERSION}",
        "Files": ", ".join(f"{name} (SHA-256 {digest[:16]})" for name, digest in study.digests.items()) or "none",
        "Reading": ", ".join(study.overruled),
        "Question": study.question,
        "Round": study.round,
        "Gold": gold,
        "Adjudications": _decisions(options),
        "Settings": ", ".join(f"{name.replace('_', '-')}={_word(choices[name])}" for name in shown),
        "Seed": str(options.seed),
    }
    return {name: " ".join(value.split()) for name, value in parts.items() if value}


@remembered
def signature(study: Study, options: ReportOptions) -> str:
    """On one line."""
    return " | ".join(f"{name}: {value}" for name, value in signature_parts(study, options).items())


def _decisions(options: ReportOptions) -> str:
    decisions = sorted(options.decisions)
    digest = hashlib.sha256(json.dumps(decisions).encode()).hexdigest()[:16]
    return f"{len(decisions)} (SHA-256 {digest})" if decisions else ""


def _word(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else str(value).lower()
