import csv
import io

import numpy as np
import pandas as pd
import pytest

from evalcore.phrases import decimal, first_few, percent
from evalcore.reading.formulas import shield, unshield
from evalcore.report.common.tables import as_text, readable, to_csv, to_latex, to_markdown


def test_shielding_is_undone_for_any_text():
    rng = np.random.default_rng(0)
    texts = pd.Series(["".join(rng.choice(list("'=+-@1.a"), rng.integers(0, 5))) for _ in range(3000)], dtype=str)
    assert unshield(shield(texts)).tolist() == texts.tolist()


def test_no_cell_or_header_of_a_csv_is_a_formula():
    frame = pd.DataFrame({"=x": ["=1+1", "@a", "-1", "+", None], "n": [-1.5, 2, 3, 4, 5]})
    rows = list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=x", "'=1+1", "'@a", "-1", "'+", ""]
    assert rows[1][1] == "-1.5"


def test_intervals_become_one_column():
    frame = pd.DataFrame({"f1": [0.5, np.nan], "f1_low": [0.25, np.nan], "f1_high": [0.75, np.nan], "p_value": 1e-5})
    assert as_text(readable(frame)).to_dict("list") == {
        "F1": ["0.500", "–"],
        "F1, 95% interval": ["0.250 to 0.750", ""],
        "p": ["<0.001", "<0.001"],
    }


def test_markdown_and_latex_keep_text_literal_and_carry_the_signature():
    frame = pd.DataFrame({"Label": ["a|b_$x$ \\input"], "Items": [1200]})
    assert "| a\\|b\\_\\$x\\$ \\\\input | 1,200 |" in to_markdown(frame)
    assert r"a\textbar{}b\_\$x\$ \textbackslash{}input & 1,200 \\" in to_latex(frame)
    assert to_latex(frame, "seed\n0").startswith("% seed 0\n\\begin{tabular}{lr}")
    assert to_markdown(frame, "seed 0").endswith("\n\nseed 0\n")


@pytest.mark.parametrize(
    ("share", "text"), [(1, "100.0%"), (0.9999, "over 99.9%"), (0.0001, "under 0.1%"), (0, "0.0%"), (None, "undefined")]
)
def test_only_all_and_none_round_to_all_and_none(share, text):
    assert percent(share) == text


def test_phrases():
    assert decimal(-0.0001) == "0.000"
    assert first_few("abcde") == "'a', 'b', 'c' and 2 more"
