"""The bug-reports sample: gold, and the out-of-fold output of a tagger with other tokens and one with Penn tags."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from evalcore.analysis.folds.learners import tagger, windows
from evalcore.tagging.penn import TABLE, UNIVERSAL

SOURCE = Path(__file__).parent / "sources" / "bug_reports.txt"
FOLDS = 5
ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-"}


def read_source() -> pd.DataFrame:
    """A sentence on each line, as `word/PENN`, or `word/PENN/UNIVERSAL` where the table's universal tag is wrong."""
    rows = []
    for sentence, line in enumerate(SOURCE.read_text("utf-8").splitlines(), 1):
        for entry in line.split():
            word, tag = entry.rsplit("/", 1)
            if tag in UNIVERSAL and word.rpartition("/")[2] in TABLE:
                rows.append((sentence, *word.rsplit("/", 1), tag))
            else:
                rows.append((sentence, word, tag, TABLE[tag]))
    return pd.DataFrame(rows, columns=["sentence", "token", "penn", "tag"])


def cut_at_punctuation(gold: pd.DataFrame) -> pd.DataFrame:
    """`foo.bar()` as `foo . bar ( )`. To train on, cut-off punctuation is PUNCT and the rest keeps its tag."""
    rows = []
    for sentence, word, tag in gold[["sentence", "token", "tag"]].itertuples(index=False):
        parts = [word] if word.startswith("'") or word == "n't" else re.findall(r"\w+|\W", word)
        rows += [(sentence, part, tag if part == word or re.match(r"\w", part) else "PUNCT") for part in parts]
    return pd.DataFrame(rows, columns=["sentence", "token", "tag"])


def in_penn_style(gold: pd.DataFrame) -> pd.DataFrame:
    """Gold's tokens with the Penn Treebank's brackets, quotes and tags."""
    token = gold["token"].replace(ESCAPES).mask(gold["token"] == '"', gold["penn"])
    return pd.DataFrame({"sentence": gold["sentence"], "token": token, "tag": gold["penn"]})


def out_of_fold(tokens: pd.DataFrame, folds: pd.Series) -> pd.DataFrame:
    """Each sentence as tagged by a linear SVM that was trained on the other folds."""
    features, tags = windows(tokens["token"], tokens["sentence"]), tokens["tag"].to_numpy(dtype=str)
    fold, predicted = tokens["sentence"].map(folds).to_numpy(), np.empty(len(tags), dtype=object)
    for held in range(1, FOLDS + 1):
        trained = tagger("linear").fit(features[fold != held], tags[fold != held])
        predicted[fold == held] = trained.predict(features[fold == held])
    return tokens.assign(tag=predicted, fold=fold)


def tables(seed: int) -> dict[str, pd.DataFrame]:
    gold = read_source()
    sentences = gold["sentence"].unique()
    folds = pd.Series(np.random.default_rng(seed).permutation(len(sentences)) % FOLDS + 1, index=sentences)
    return {
        "bug_reports/gold.csv": gold[["sentence", "token", "tag"]],
        "bug_reports/other_tokens.csv": out_of_fold(cut_at_punctuation(gold), folds),
        "bug_reports/penn_tags.csv": out_of_fold(in_penn_style(gold), folds),
    }
