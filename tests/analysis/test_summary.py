import json

import numpy as np
import pandas as pd
import pytest

import evalcore
from evalcore import Study
from evalcore.analysis.agreement.details import mix_ups
from evalcore.analysis.summary.questions import all_findings, summarize
from evalcore.report.export.deck import deck_of
from evalcore.report.summary.lines import as_text, with_sentences
from evalcore.ui.samples import samples
from evalcore.ui.workspace import Workspace
from tests.helpers import ROOT, command_json, run_command, settings

TICKETS = [ROOT / "data/tickets/annotators.csv", ROOT / "data/tickets/models.csv"]
ON_MODELS = "lead stability weakness advice"
LINES = {"five-tags": "trust weakness advice"} | dict.fromkeys(
    ("digits", "bug-reports", "moderation", "ten-tags"), ON_MODELS
)


def opened(name):
    mine = Workspace()
    next(sample for sample in samples() if sample.name == name).open_in(mine)
    return mine.current, mine.choices


def test_each_line_has_the_numbers_of_its_page(capsys):
    lines, study = command_json(capsys, "summary", *TICKETS)["lines"], evalcore.load(TICKETS)
    agreement, compared = evalcore.measure_agreement(study), evalcore.compare_models(study)
    leader = compared.ranking[0]

    assert lines["trust"]["estimate"] == agreement.estimate.to_dict()
    assert f"{agreement.exact:.0%} of the time, or {agreement.estimate.value:.2f}" in lines["trust"]["sentence"]
    assert lines["lead"]["scores"] == compared.to_dict()["models"]
    assert f"'{leader}' scores {compared.scores[leader].value:.3f}" in lines["lead"]["sentence"]

    grid, won = compared.grid, evalcore.score_folds(study).wins.set_index(["model", "k"]).loc[leader, 5]
    assert f"under {grid.leads[leader]} of {len(grid.distinct)} " in lines["stability"]["sentence"]
    assert f"on {won['won']:.0f} of {won['folds']:.0f} " in lines["stability"]["sentence"]

    worst = evalcore.find_slices(study).to_dict()["models"][leader]["slices"][0]
    assert lines["weakness"]["slice"] == worst
    assert f"{worst['score']['value']:.1%}, against {worst['rest']['value']:.1%}" in lines["weakness"]["sentence"]

    sizes = {action["kind"]: action["size"] for action in lines["advice"]["actions"]}
    assert sizes["clarify"] == mix_ups(study, settings())["items"][0]
    assert sizes["settle"] == evalcore.build_gold(study).unresolved
    assert sizes["separate"] == compared.pair(leader, compared.rivals[0]).items_needed
    assert evalcore.summarize(study).to_dict()["lines"] == lines


@pytest.mark.parametrize("name", [sample.name for sample in samples()])
def test_every_sample_has_its_lines_with_names_hidden(name):
    study, chosen = opened(name)
    found = with_sentences(summarize(study, chosen.changed(anonymous=True, repeats=2)))
    assert list(found.sentences) == LINES.get(name, f"trust {ON_MODELS}").split()
    written = as_text(found) + json.dumps(found.to_dict(), allow_nan=False)
    assert [word for word in (*study.models, *study.questions, *study.slices) if f"'{word}'" in written] == []


def test_label_sets_name_the_class_with_the_lowest_f1():
    gold, predicted = [{"a", "b"}, {"a"}, {"b"}] * 10, [{"a"}, {"a"}, {"b"}] * 10
    found = evalcore.summarize(Study.from_labels(gold=gold, models={"m": predicted}))
    assert "weakest on the label 'b': it finds 10 of 20" in found.sentences["weakness"]


def test_a_probable_misreading_is_printed_first(capsys, tmp_path):
    gold = np.tile(["a", "b"], 20)
    pd.DataFrame({"id": range(40), "gold": gold, "prediction": gold}).to_csv(tmp_path / "copy.csv", index=False)
    code, out, _ = run_command(capsys, "summary", tmp_path / "copy.csv")
    assert code == 0 and out.startswith("Check the reading:") and "equals gold" in out


def test_the_verdict_leads_the_deck_and_the_summary_follows():
    study, chosen = opened("moderation")
    first, second, *_ = deck_of(all_findings(study, chosen), chosen)
    assert (first.key, second.key) == ("verdict", "summary") and "Portuguese" in first.headline


@pytest.mark.parametrize(
    ("given", "has_slide"), [({}, False), ({"k": 5}, True), ({"slide_notes": {"folds": "Go slowly"}}, True)]
)
def test_the_resplit_slide_is_there_only_if_asked_for_or_noted(given, has_slide):
    study, chosen = opened("ten-tags")[0], settings(**given)
    keys = [slide.key for slide in deck_of(all_findings(study, chosen), chosen)]
    assert (keys[0], "folds" in keys) == ("summary", has_slide)
