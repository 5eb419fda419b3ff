import io
import json
import zipfile

import pandas as pd
import pytest

import evalcore
from evalcore.storage import archive
from evalcore.storage.load import opened
from tests.helpers import run_command
from tests.marking import conll, doccano, json_lines, marked, spans_of, study_of, text_of

GOLD, MODEL = marked(0, 12), marked(1, 12)
MODEL[3] = []


def objects(at, spans, start="start", end="end", label="label", quote=None):
    text = text_of(at)
    return [{start: a, end: b, label: kind} | ({quote: text[a:b]} if quote else {}) for a, b, kind in spans]


def records(key, *, about=("id", "text"), **names):
    for at, spans in enumerate(MODEL):
        record = {"id": at + 1, "text": text_of(at)}
        yield {name: record[name] for name in about} | {key: objects(at, spans, **names)}


def regions(at, spans):
    return [{"start": a, "end": b, "text": text_of(at)[a:b], "labels": [kind]} for a, b, kind in spans]


def studio_rows():
    for at, spans in enumerate(MODEL):
        row = {"text": text_of(at), "id": 900 + at, "annotator": 7, "annotation_id": at, "lead_time": 1.5 + at}
        yield row | ({"label": regions(at, spans)} if spans else {})


def studio_tasks():
    for at, spans in enumerate(MODEL):
        result = [
            {"from_name": "ner", "to_name": "body", "type": "labels", "value": value} for value in regions(at, spans)
        ]
        result += [{"type": "relation", "from_id": "a", "to_id": "b"}]
        yield {"id": 900 + at, "data": {"body": text_of(at)}, "annotations": [{"completed_by": 7, "result": result}]}


def table(**more):
    rows = [(at + 1, *span) for at, spans in enumerate(MODEL) for span in spans or [("", "", "")]]
    frame = pd.DataFrame(rows[::-1], columns=["item", "start", "end", "label"])
    return frame.assign(**{name: frame.apply(make, axis=1) for name, make in more.items()}).to_csv(index=False)


def pieces(at, spans):
    for start, end, kind in spans:
        for first in range(start, end, 5):
            word, tag = text_of(at)[first : first + 4], f"{'B' if first == start else 'I'}-{kind}"
            yield {"entity": tag, "score": 0.9, "word": word[:2], "start": first, "end": first + 2}
            yield {"entity": tag, "score": 0.9, "word": f"##{word[2:]}", "start": first + 2, "end": first + 4}


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)
    return packed.getvalue()


def brat(documents, folder=""):
    members = {}
    for at, spans in enumerate(documents):
        lines = (f"T{n}\t{kind} {a} {b}\t{text_of(at)[a:b]}\n" for n, (a, b, kind) in enumerate(spans, 1))
        members |= {f"{folder}d{at}.txt": text_of(at), f"{folder}d{at}.ann": "".join(lines)}
    return members


FORMS = {
    "doccano.jsonl": doccano(MODEL),
    "other ids.jsonl": doccano(MODEL, first_id=5),
    "older.jsonl": doccano(MODEL).replace('"label"', '"labels"'),
    "relations.jsonl": json_lines(records("entities", start="start_offset", end="end_offset")),
    "spacy.jsonl": json_lines(reversed(list(records("spans", about=["text"])))),
    "training.json": json.dumps([[text_of(at), {"entities": spans}] for at, spans in enumerate(MODEL)]),
    "prodigy.jsonl": json_lines(
        record
        | {
            "_input_hash": -at,
            "answer": "accept",
            "_view_id": "ner_manual",
            "tokens": objects(at, [[0, 4, 0]], label="id"),
        }
        for at, record in enumerate(records("spans", about=["text"]))
    ),
    "studio.json": json.dumps(list(studio_tasks())),
    "studio-min.json": json.dumps(list(studio_rows())),
    "studio.csv": pd.DataFrame(studio_rows())
    .map(lambda cell: json.dumps(cell) if isinstance(cell, list) else cell)
    .to_csv(index=False),
    "pandas.csv": pd.DataFrame(records("spans")).to_csv(),
    "rows.csv": table(),
    "quoted rows.csv": table(text=lambda row: text_of(row["item"] - 1)[row["start"] or 0 : row["end"] or 0]),
    "rows with texts.csv": table(text=lambda row: text_of(row["item"] - 1)),
    "pipeline.json": json.dumps(
        [objects(at, spans, label="entity_group", quote="word") for at, spans in enumerate(MODEL)]
    ),
    "pieces.jsonl": json_lines({"id": at + 1, "entities": list(pieces(at, spans))} for at, spans in enumerate(MODEL)),
    "llm.jsonl": json_lines(
        {"id": at + 1, "entities": [{"text": text_of(at)[a:b].upper(), "type": kind} for a, b, kind in spans]}
        for at, spans in enumerate(MODEL)
    ),
    "brat.zip": zipped(brat(MODEL)),
    "tags.conll": conll(MODEL),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_spans(name):
    study = study_of({"gold.jsonl": doccano(GOLD), name: FORMS[name]}, role=((name, "model"),))
    assert study.ids().tolist() == [str(number) for number in range(1, 13)]
    assert spans_of(study, study.gold) == GOLD
    assert spans_of(study, study.predictions[0].codes) == MODEL
    assert not [note.text for note in study.notes if note.level == "warning"]


def only(text, *spans, other=None):
    """The words that some spans of one document come to cover, and the codes of the notes."""
    files = {"gold.jsonl": json_lines([{"id": "d", "text": text, "entities": spans}])}
    if other:
        files = {"ana.jsonl": json_lines([{"id": "d", "text": other, "entities": [[0, 1, "X"]]}])} | files
    study = study_of(files)
    markings = study.space.markings
    return markings.quotes(markings.in_documents(study.gold)), {note.code for note in study.notes}


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("😀😀 to Paris now", 8, 13),
        ("a\r\nb\r\nin Paris now", 7, 12),
        ("a\nb\nin Paris now", 9, 14),
        ("été à Paris.", 9, 14),
    ],
)
def test_offsets_are_recounted_to_fit_their_quote(text, start, end):
    assert only(text, {"start": start, "end": end, "label": "LOC", "text": "Paris"}) == (
        ["Paris"],
        {"offsets-recounted"},
    )


def test_without_a_quote_the_edges_of_words_show_how_offsets_count():
    assert only("😀😀 to Paris", [8, 13, "LOC"]) == (["Paris"], {"offsets-recounted"})
    assert only("😀😀 to Paris", [6, 11, "LOC"]) == (["Paris"], set())
    assert only("a Parisian", [2, 7, "LOC"]) == (["Paris"], set())


def test_a_quote_that_no_count_gives_is_a_warning():
    assert only("to Paris", {"start": 0, "end": 2, "label": "LOC", "text": "Rome"}) == (["to"], {"quotes-differ"})


def test_edges_are_trimmed_and_a_span_given_twice_counts_once():
    found = only("  to Paris now ", [4, 11, "LOC"], [5, 10, "LOC"], [0, 2, "LOC"])
    assert found == (["Paris"], {"spans-trimmed", "empty-spans", "repeated-spans"})


def test_copies_of_a_text_may_differ_in_white_space_only():
    assert only("a\r\n\r\nto Paris", [8, 13, "LOC"], other="a\nto  Paris")[0] == ["Paris"]
    with pytest.raises(evalcore.InputError, match="another text for 1 document"):
        only("to Paris", [3, 8, "LOC"], other="in Paris")


@pytest.mark.parametrize("span", [[3, 90, "LOC"], [5, 3, "LOC"], [-1, 2, "LOC"]])
def test_a_span_outside_its_text_is_refused(span):
    with pytest.raises(evalcore.InputError, match=r"'gold\.jsonl' has a span from .* in document 'd'"):
        only("to Paris", span)


def test_quoted_strings_are_placed_in_reading_order_and_the_doubtful_are_counted():
    quotes = ["New York", "York", "Al", "Al", "Rome", "Oslo"]
    files = {
        "gold.jsonl": json_lines(
            [{"id": 1, "text": "Rome: New York, York, Alps, Al, Rome, Al, Rome", "label": [[6, 14, "X"]]}]
        ),
        "model.jsonl": json_lines([{"id": 1, "entities": [{"text": quote, "type": "X"} for quote in quotes]}]),
    }
    study = study_of(files)
    assert [start for start, *_ in spans_of(study, study.predictions[0].codes)[0]] == [6, 16, 28, 38, 42, 46]
    assert {note.code: note.fields["count"] for note in study.notes} == {"quotes-not-found": 1, "quotes-found-twice": 1}
    assert evalcore.score_models(study).to_dict()["models"]["model"]["spans"]["strict"]["precision"]["value"] == 1 / 6


def test_a_rejected_task_was_never_seen_and_an_empty_one_was():
    answers = {"accept": [[0, 4, "PER"]], "reject": [[0, 4, "PER"]], "ignore": [], "accept ": []}
    tasks = (
        {"text": text_of(at), "_input_hash": at + 9, "answer": answer.strip()}
        | ({"spans": objects(at, spans)} if spans else {})
        for at, (answer, spans) in enumerate(answers.items())
    )
    study = study_of({"gold.jsonl": doccano(GOLD[:4]), "model.jsonl": json_lines(tasks)})
    assert spans_of(study, study.predictions[0].codes) == [[[0, 4, "PER"]], None, None, []]


def test_a_model_that_marks_nothing_scores_nothing():
    scores = evalcore.score_models(
        study_of({"gold.jsonl": doccano(GOLD), "model.jsonl": doccano([[]] * 12).replace("Comments", "notes")})
    )
    assert scores.to_dict()["models"]["model"]["spans"]["strict"]["recall"]["value"] == 0


def test_a_brat_folder_has_an_annotator_for_each_subfolder(tmp_path):
    members = brat(GOLD, "ana/") | brat(MODEL, "ben/") | {"annotation.conf": "[entities]"}
    members["ana/d0.ann"] = "T1\tPER 0 4;10 14\taaaa caaa\nT2\tLOC 5 9\tbaaa\nR1\tIn Arg1:T1 Arg2:T2\n#1\tNote T1\thm\n"
    zipfile.ZipFile(io.BytesIO(zipped(members))).extractall(tmp_path)
    for study in (
        evalcore.load(tmp_path),
        study_of({"project.zip": zipped({f"p/{k}": v for k, v in members.items()})}),
    ):
        assert study.annotators == ("ana", "ben")
        assert spans_of(study, study.judgments.label[:1]) == [[[0, 14, "PER"], [5, 9, "LOC"]]]
        assert {note.code for note in study.notes} == {"discontinuous-spans", "relations-left-out"}


def test_types_follow_the_rules_for_labels():
    study = study_of(
        {"gold.jsonl": doccano(GOLD).replace("ORG", "org", 1)}, rename=(("LOC", "PLACE"),), missing=("PER",)
    )
    assert study.labels == ("ORG", "PLACE")


def test_labels_of_whole_items_do_not_mix_with_spans():
    labels = "id,label\n" + "".join(f"{at},{'ab'[at % 2]}\n" for at in range(1, 13))
    with pytest.raises(evalcore.InputError, match="labels whole items"):
        study_of({"gold.jsonl": doccano(GOLD), "model.csv": labels})


def test_one_stretch_for_each_item_is_a_doubt_that_a_role_settles():
    files = {"clips.csv": "id,start,end,label\n" + "".join(f"c{at},{at},{at + 9},{'ab'[at % 2]}\n" for at in range(12))}
    assert "maybe-spans" in [note.code for note in study_of(files).notes] and not study_of(files).space.has_spans
    assert study_of(files, role=(("start", "start"),)).space.has_spans


def test_a_label_for_the_whole_text_comes_before_its_spans():
    files = {"gold.jsonl": json_lines(record | {"label": "ab"[record["id"] % 2]} for record in records("entities"))}
    assert (study_of(files).labels, [note.code for note in study_of(files).notes]) == (("a", "b"), ["spans-left-out"])
    chosen = study_of(files, role=(("entities", "label"),))
    assert spans_of(chosen, chosen.gold) == MODEL


def test_a_frame_holds_spans_as_tuples_or_as_dictionaries():
    frame = pd.DataFrame(records("prediction")).assign(gold=[list(map(tuple, spans)) for spans in GOLD])
    study = evalcore.load(frame)
    assert (spans_of(study, study.gold), spans_of(study, study.predictions[0].codes)) == (GOLD, MODEL)
    with pytest.raises(evalcore.InputError, match="DataFrame"):
        evalcore.Study.from_labels(gold=GOLD, models={"model": MODEL})


def test_a_plan_and_a_saved_study_give_the_same_spans(tmp_path, capsys):
    paths = [tmp_path / name for name in ("gold.jsonl", "model.csv")]
    for path, content in zip(paths, (doccano(GOLD), table()), strict=True):
        path.write_text(content)
    run_command(capsys, "inspect", *paths, "--save-plan", tmp_path / "plan.json")
    (tmp_path / "saved.evalcore").write_bytes(archive.pack(*opened(*paths)))
    for study in (evalcore.load(*paths, plan=tmp_path / "plan.json"), evalcore.load(tmp_path / "saved.evalcore")):
        assert (spans_of(study, study.gold), spans_of(study, study.predictions[0].codes)) == (GOLD, MODEL)


def test_times_beside_several_peoples_labels_are_not_offsets():
    rows = "".join(f"{at},{10 * at},{10 * at + 9},{'ab'[at % 2]},{'ab'[at % 3 > 0]}\n" for at in range(12))
    assert not study_of({"clips.csv": "id,start,end,annotator1,annotator2\n" + rows}).space.has_spans
