"""However a table is saved, it gives the clean file's study or a message."""

import contextlib
import csv
import gzip
import io
import json
import random

import msgspec
import pandas as pd
import pytest
import xlsxwriter

import evalcore
from evalcore.reading import formats
from evalcore.reading.load import read_study
from evalcore.reading.recipe import Recipe
from evalcore.reading.table import Dialect
from evalcore.report.common.tables import to_csv
from tests.helpers import ROOT, upload
from tests.reading.files import held, read, refusal, said

AWKWARD = [
    "café",
    "naïve",
    "a,b",
    "x;y",
    'say "hi"',
    "None",
    "null",
    "#",
    "two words",
    "O'Neil",
    "<b>x</b>",
    "-1",
    "a\nb",
]


def as_text(rows, separator=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return content.getvalue().replace("\n", end)


def as_workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_formulas": False}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return content.getvalue()


def saved(rows, rng):
    """The table in one of the ways that people save it."""
    form = rng.choice(["text"] * 6 + ["xlsx", "json", "jsonl"])
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if form == "json":
        return json.dumps(records, indent=rng.choice([None, 1])).encode()
    if form == "jsonl":
        return "\n".join(map(json.dumps, records)).encode()
    rows, width = [list(row) for row in rows], len(rows[0])
    if rng.random() < 0.3:
        rows.insert(rng.randrange(2, len(rows)), [""] * rng.choice([0, width]))
    if rng.random() < 0.3:
        rows = [["Pilot, round 2"] + [""] * rng.choice([0, width - 1]), [], *rows]
    if form == "xlsx":
        return as_workbook(labels=rows)
    if rng.random() < 0.3:
        for row in rows[3:]:
            while len(row) > 1 and not row[-1]:
                row.pop()
    separator = rng.choice(",;\t|")
    text = as_text(rows, separator, rng.choice(["\n", "\r\n", "\r", "\r\r\n"]), rng.choice([0, 0, csv.QUOTE_ALL]))
    text = f"sep={separator}\n" * (rng.random() < 0.1) + text
    data = text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-32"]))
    return gzip.compress(data) if rng.random() < 0.1 else data


def random_study(rng):
    labels, n = rng.sample(AWKWARD, rng.randint(2, 5)), rng.randint(6, 40)
    ids = [rng.choice([f"t{i}", f"{i:03}", f"{10**18 + i}"]) for i in range(n)]
    truth = {name: {i: rng.choice(labels) for i in ids if rng.random() < 0.9} for name in ("rater_1", "rater_2")}
    rng.shuffle(ids)
    if rng.random() < 0.5:
        return [["id", *truth], *([i, *(one.get(i, "") for one in truth.values())] for i in ids)], truth
    return [["annotator", "item", "label"], *([who, *pair] for who in truth for pair in truth[who].items())], truth


def test_random_studies_in_random_dialects_read_back_equal():
    for seed in range(120):
        rng = random.Random(seed)
        rows, truth = random_study(rng)
        data = saved(rows, rng)
        assert held(read({"f.txt": data})) == truth, seed
        sniffed = formats.sniff("f.txt", data)
        again = formats.read("f.txt", data, msgspec.json.decode(msgspec.json.encode(sniffed.dialect), type=Dialect))
        assert again.head(999).equals(sniffed.head(999)) and again.notes == sniffed.notes, seed


def test_damaged_bytes_give_a_study_or_a_message():
    others = [
        b"1\ta\t_\tX\t_\t_\t0\t_\t_\t_\n2-3\tb\t_\t_\t_\t_\t_\t_\t_\t_\n2\tc\t_\tY\t_\t_\t0\t_\t_\t_\n",
        b"a/DT b/NN\n" * 3,
    ]
    others += [b"gold,prob_a,prob_b,fold\na,.9,.1,1\nb,.2,.8,2\na,.6,.4,1\n", b"id,a,b\nx,1,4\ny,5,0\nz,2,3\n"]
    studies = 0
    for seed in range(240):
        rng = random.Random(seed)
        clean = rng.choice(others) if seed % 3 == 0 else saved(random_study(rng)[0], rng)
        data = bytearray(clean)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 5, 10**6])] = rng.choice([b"", b'"', b",", b"\n", b"\t", rng.randbytes(2)])
        with contextlib.suppress(evalcore.InputError):
            studies += bool(read({"f.csv": bytes(data)} | ({"g.csv": clean} if seed % 2 else {})).labels)
    assert studies > 50


@pytest.mark.parametrize("path", ["tickets/annotators.csv", "digits/naive_bayes.csv", "tags/ten_tags.csv"])
def test_samples_saved_again_give_the_same_study(path):
    rows = list(csv.reader(io.StringIO((ROOT / "data" / path).read_text("utf-8"))))[:80]
    rows = [[cell.encode("cp1252", "replace").decode("cp1252") for cell in row] for row in rows]
    clean = held(read(as_text(rows)))
    for seed in range(12):
        assert held(read(saved(rows, random.Random(seed)))) == clean, seed


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1251", ["положительный", "отрицательный"]),
        ("cp932", ["ポジティブな意見", "否定的な意見です"]),
    ],
)
def test_legacy_encodings(encoding, labels):
    text = "id,label\n" + "".join(f"{i},{labels[i % 2]}\n" for i in range(9))
    assert set(read(text.encode(encoding)).labels) == set(labels)


@pytest.mark.parametrize("encoding", ["mac-roman", "cp1252", "utf-16-le"])
def test_a_guessed_encoding_is_said_and_can_be_set(encoding):
    data = "id,label\n1,größer\n2,déjà vu\n".encode(encoding)
    assert [note.code for note in formats.sniff("f.csv", data).notes][:1] == ["encoding-guessed"]
    table = formats.sniff("f.csv", data, Dialect(encoding=encoding))
    assert table.columns["label"].texts() == ["größer", "déjà vu"] and not table.notes


def test_a_dialect_is_followed_where_a_guess_would_differ():
    dialect = formats.sniff("f.csv", b"id;gold\n1;a\n2;b\n").dialect
    table = formats.read("f.csv", "id;gold\n1,5;é,b,c\nTotal;2\n".encode(), dialect)
    assert [table.row(0), table.row(1)] == [["1,5", "é,b,c"], ["Total", "2"]]


@pytest.mark.parametrize(
    "content",
    [
        'id, gold, pred\nx, "a", a\ny, b, a\nz, b, b\n',
        "```csv\nid,gold,pred\nx,a,a\ny,b,a\nz,b,b\n```\n",
        "id,gold,pred\nx,a,a\ny,b,a\nid,gold,pred\nz,b,b\nTotal,3,3\n",
        "Exported by,Ana\nid,gold,pred,,\nx,a,a,,\ny,b,a,,\nz,b,b,,\n",
        '"gold" "pred"\n"x" "a" "a"\n"y" "b" "a"\n"z" "b" "b"\n',
        "id,seconds,gold,pred\n,-,,\nx,3,a,a\ny,4,b,a\nz,9,b,b\n",
        "id,gold,pred\n(name),(class),(class)\nx,a,a\ny,b,a\nz,b,b\n",
        '{"gold": {"x": "a", "y": "b", "z": "b"}, "pred": {"x": "a", "y": "a", "z": "b"}}',
        '{"id": ["x", "y", "z"], "gold": ["a", "b", "b"], "pred": [["a"], ["a"], ["b"]]}',
    ],
)
def test_odd_forms(content):
    assert held(read(content)) == {"gold": {"x": "a", "y": "b", "z": "b"}, "f": {"x": "a", "y": "a", "z": "b"}}


def test_a_quotation_that_never_closes_names_its_line():
    assert "line 3" in refusal('id,gold,text\n1,a,fine\n2,b,"open\n3,a,swallowed\n')
    assert "line 2" in refusal('id,text,gold\n1,"one,a\n2,"two,b\n')


def test_a_row_with_too_many_cells_names_its_line():
    assert "Line 3" in refusal("id,text,gold\n1,fine,a\n2,one, two,b\n3,fine,a\n4,fine,b\n")


def test_labels_with_spaces_are_one_column():
    assert read("very good\nvery bad\nvery good\nvery bad\n").labels == ("very bad", "very good")


def test_the_sheet_of_labels_is_found_and_can_be_changed():
    data = as_workbook(
        Guide=[["Read this first"]], One=[["id", "gold"], [1, 2.0], [2, 2]], Two=[["id", "gold"], [1, "b"]]
    )
    assert held(study := read({"f.xlsx": data})) == {"gold": {"1": "2", "2": "2"}} and "'Two'" in said(study)
    assert read_study(Recipe((upload("f.xlsx", data, sheet="Two"),))).labels == ("b",)


def test_downloads_upload_again_unchanged():
    labels = ["+", "-1", "@", "=1+1", "'=x", "-a"]
    frame = pd.DataFrame({"item": [f"@{i}" for i in range(6)], "gold": labels})
    assert held(read(to_csv(frame)))["gold"] == dict(zip(frame["item"], labels, strict=True))


def test_paths_file_objects_and_frames(tmp_path):
    (tmp_path / "gold.csv").write_text("id,label\n1,1\n2,0\n")
    frame = pd.DataFrame({"pred": [None, 1.0]}, index=pd.Index([2, 1], name="id"))
    study = evalcore.load(tmp_path / "gold.csv", frame, io.StringIO("id,rater_1\n2,0\n"))
    assert held(study) == {"gold": {"1": "1", "2": "0"}, "table 2": {"1": "1"}, "rater_1": {"2": "0"}}
    with pytest.raises(evalcore.InputError, match="nowhere"):
        evalcore.load(tmp_path / "nowhere.csv")


def test_one_corrected_label_in_a_large_file_changes_the_study():
    text = "id,gold,pred\n" + "".join(f"{i},{i % 3},{i % 3}\n" for i in range(200_000))
    before, after = read(text), read(text.replace("\n123456,0,0", "\n123456,0,1"))
    assert [int((one.gold != one.predictions[0].codes).sum()) for one in (before, after)] == [0, 1]


def test_a_rare_first_label_is_no_header():
    assert len(read("yak\ncat\ncat\nemu\ndog\ndog\ncat\ndog\ncat\n").items) == 9
    assert "taken for a header" in said(read("Alice\n" + "cat\ndog\n" * 9))


def test_one_repeated_id_among_many_is_noticed():
    text = "id,gold\n" + "".join(f"document-{i},a\n" for i in range(20_000))
    assert len(read(text).items) == 20_000 and "'document-77'" in refusal(text + " document-77,b\n")
