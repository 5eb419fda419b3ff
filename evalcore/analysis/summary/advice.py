"""What to do next. The labels come before the models, since every score rests on them."""

from __future__ import annotations

from collections.abc import Iterator

from evalcore.analysis.agreement.details import mix_ups, plan_more_items, suggested_width
from evalcore.analysis.common.scored import scored_items
from evalcore.analysis.compare.suspects import suspect_gold
from evalcore.analysis.summary.answers import Action, Advice, Lead, Trust, if_possible, lead_of, weakness_of
from evalcore.study.data import Study
from evalcore.study.notes import InputError
from evalcore.study.options import ReportOptions


def advice_of(study: Study, options: ReportOptions, trust: Trust | None) -> Advice:
    lead = lead_of(study, options)
    actions = list(_on_guidelines(study, options, trust)) if trust else []
    try:
        scored = scored_items(study, options, need_models=False)
    except InputError:
        noun = "item"
    else:
        noun = scored.noun
        actions += [Action("settle", scored.unresolved)] if scored.unresolved else []
    if lead:
        actions += _on_models(study, options, lead)
    if trust:
        actions += _on_precision(study, options, trust)
    if not actions:
        actions.append(_last_resort(study, options, measured=bool(lead or (trust and trust.payload()))))
    return Advice(tuple(actions), noun)


def _on_guidelines(study: Study, options: ReportOptions, trust: Trust) -> Iterator[Action]:
    if trust.questions and (weak := trust.questions.having("not met")):
        yield Action("revise", names=tuple(weak))
    if trust.spans:
        disputes = trust.spans.outcomes.query("outcome != 'agreed' and cases > 0")
        for row in disputes.nlargest(1, "cases").itertuples():
            yield Action("align", int(row.cases), (row.outcome,))
    elif (found := trust.labels) and found.estimate.value is not None and found.estimate.value < trust.target:
        if found.measured:
            yield Action("revise")
        elif (mixed := if_possible(mix_ups, study, options)) is not None and len(mixed):
            first = mixed.iloc[0]
            yield Action("clarify", int(first["items"]), (first["label"], first["mixed_up_with"]))


def _on_models(study: Study, options: ReportOptions, lead: Lead) -> Iterator[Action]:
    board, verdict = lead.board, lead.verdict
    if verdict and verdict.verdict in ("mixed", "worse") and verdict.broken:
        yield Action("review", verdict.broken, (verdict.candidate,))
    if verdict:
        open_pair = board.pair(verdict.candidate, verdict.baseline) if verdict.verdict == "unclear" else None
    else:
        open_pair = board.pair(lead.leader, board.rivals[0]) if board.rivals else None
    if open_pair and not open_pair.too_small_to_matter and (open_pair.items_needed or 0) > board.items:
        yield Action("separate", open_pair.items_needed or 0, (open_pair.a, open_pair.b))
    if len(board.models) > 1 and not scored_items(study, options).rated:
        suspects = if_possible(suspect_gold, study, options, len(board.models))
        if suspects and len(suspects.items):
            yield Action("recheck", len(suspects.items))


def _on_precision(study: Study, options: ReportOptions, trust: Trust) -> Iterator[Action]:
    if trust.labels and trust.verdict == "too few items to say":
        estimate = trust.labels.for_these
        plan = if_possible(plan_more_items, study, options, estimate, suggested_width(estimate))
        if plan and plan.doubly_labelled and not plan.out_of_reach:
            yield Action("double", plan.doubly_labelled)


def _last_resort(study: Study, options: ReportOptions, *, measured: bool) -> Action:
    if not measured:
        return Action("add")
    weak = weakness_of(study, options)
    if weak and weak.model and (weak.slice or weak.label is not None):
        return Action("read", names=(weak.model,))
    return Action("report")
