"""The line on what to do next."""

from __future__ import annotations

from evalcore.analysis.summary.answers import Action, Advice
from evalcore.phrases import counted, first_few, listed, quoted
from evalcore.report.common import style
from evalcore.report.summary.line import MOST_BARS, Bar, Line
from evalcore.study.result import Estimate

_PAGES = {
    "agreement": ("revise", "clarify", "align", "double"),
    "gold": ("settle",),
    "compare": ("review", "separate", "recheck"),
    "scores": ("read",),
    "data": ("add",),
    "present": ("report",),
}
_BARS = {
    "clarify": "Mixed up",
    "align": "Disputed",
    "settle": "To settle",
    "review": "To read",
    "separate": "Needed in all",
    "double": "To label",
    "recheck": "To recheck",
}
_SPAN_RULES = {
    "type": "which type a span gets",
    "boundary": "where a span starts and ends",
    "missed": "what counts as a span",
}


def advice_line(advice: Advice) -> Line:
    actions = advice.actions[:MOST_BARS]
    said = "; ".join(_clause(action, advice.noun) for action in actions)
    pages = (page for action in actions for page, kinds in _PAGES.items() if action.kind in kinds)
    sized = [action for action in actions if action.size]
    bars = (Bar(_BARS[action.kind], Estimate(action.size), f"{action.size:,}", style.NEUTRAL) for action in sized)
    return Line("What next?", f"{said[0].upper()}{said[1:]}.", tuple(dict.fromkeys(pages)), tuple(bars))


def _clause(action: Action, noun: str) -> str:
    items, names = counted(action.size, noun), listed(quoted(name, 30) for name in action.names)
    match action.kind:
        case "revise" if action.names:
            return f"revise the instructions for {first_few(action.names, most=2)}"
        case "revise":
            return "agree on examples of low, middling and high ratings"
        case "clarify":
            return f"clarify the labels {names}, which people mix up on {items}"
        case "align":
            return f"clarify {_SPAN_RULES[action.names[0]]}, on which annotators differ most"
        case "settle":
            return f"decide the {items} that the votes leave open"
        case "review":
            return f"read the {items} on which {names} does worse than the model in use"
        case "separate":
            return f"label about {items} in all to tell {names} apart"
        case "double":
            return f"have two people label about {action.size:,} more {noun}s, for a surer figure of agreement"
        case "recheck":
            return f"recheck the {items} where all models agree against the gold labels"
        case "read":
            return f"read the errors of {names}, starting where it is weakest"
        case "add":
            return "add a second annotator's labels, or a model's predictions"
        case "report":
            return "nothing here needs mending, so share the findings"
