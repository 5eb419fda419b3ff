"""Make the sample files in this folder: `python -m data.make_samples`. The same seed gives the same files."""

from pathlib import Path

import pandas as pd

from data import make_answers, make_bug_reports, make_codebook, make_digits, make_moderation, make_news, make_tickets

FOLDER = Path(__file__).parent
SEED = 0

TEN_TAGS = {
    "gold": ["ADJ", "ADJ", "AUX", "VERB", "AUX", "NOUN", "NOUN", "ADJ", "DET", "PRON"],
    "prediction": ["NOUN", "ADJ", "AUX", "VERB", "AUX", "NOUN", "VERB", "ADJ", "DET", "PROPN"],
}
FIVE_TAGS = {
    "annotator_1": ["ADJ", "AUX", "NOUN", "VERB", "VERB"],
    "annotator_2": ["ADJ", "VERB", "NOUN", "NOUN", "VERB"],
}


def tables() -> dict[str, pd.DataFrame]:
    """Each sample table, by its path in this folder."""
    return {
        **make_tickets.tables(SEED),
        **make_answers.tables(SEED),
        **make_digits.tables(SEED),
        **make_bug_reports.tables(SEED),
        **make_moderation.tables(SEED),
        **make_codebook.tables(SEED),
        "tags/ten_tags.csv": pd.DataFrame(TEN_TAGS),
        "tags/five_tags.csv": pd.DataFrame(FIVE_TAGS),
    }


def main() -> None:
    for name, table in tables().items():
        path = FOLDER / name
        path.parent.mkdir(exist_ok=True)
        table.to_csv(path, index=False, lineterminator="\n", float_format="%.4g")
        print(f"{name}: {len(table):,} rows")
    for name, lines in make_news.files(SEED).items():
        (FOLDER / name).write_text(lines, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
