"""What it takes to get a study's numbers again: the files, the gold rule, the settings, the seed and the version."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict

from evalcore.analysis.common.scored import scored_items
from evalcore.study.data import Study
from evalcore.study.notes import InputError
from evalcore.study.options import Settings
from evalcore.version import VERSION

_ALWAYS = ("scale", "zero_division", "macro_f1")
_ELSEWHERE = ("seed", "rule", "decisions", "skip_slides", "slide_notes", "anonymous")


def signature_parts(study: Study) -> dict[str, str]:
    """Settings that are not listed have their defaults."""
    choices, defaults = asdict(study.choices), asdict(Settings())
    shown = (
        name for name in choices if name not in _ELSEWHERE and (name in _ALWAYS or choices[name] != defaults[name])
    )
    try:
        gold_standard = scored_items(study, need_models=False).gold_standard
        gold = gold_standard.description + f" (rule: {gold_standard.rule})" * bool(gold_standard.rule)
    except InputError:
        gold = "none"
    parts = {
        "Version": f"Evalcore {VERSION}",
        "Files": ", ".join(f"{name} (SHA-256 {digest[:16]})" for name, digest in study.digests.items()) or "none",
        "Reading": ", ".join(study.overruled),
        "Gold": gold,
        "Adjudications": _decisions(study),
        "Settings": ", ".join(f"{name.replace('_', '-')}={_word(choices[name])}" for name in shown),
        "Seed": str(study.choices.seed),
    }
    return {name: " ".join(value.split()) for name, value in parts.items() if value}


def signature(study: Study) -> str:
    """On one line."""
    return " | ".join(f"{name}: {value}" for name, value in signature_parts(study).items())


def _decisions(study: Study) -> str:
    decisions = sorted(study.choices.decisions)
    digest = hashlib.sha256(json.dumps(decisions).encode()).hexdigest()[:16]
    return f"{len(decisions)} (SHA-256 {digest})" if decisions else ""


def _word(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else str(value).lower()
