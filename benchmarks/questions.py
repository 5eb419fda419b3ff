"""The reliability table at scale, and the coverage of a change between rounds: `python -m benchmarks.questions`."""

import io
import sys
import time

import numpy as np
import pandas as pd

import evalcore
from benchmarks.timing import duration, header, row
from evalcore.analysis.codebook.reliability import Reliability

N_ITEMS, N_CODERS, N_LABELS = 2000, 5, 4


def _votes(truth: np.ndarray, n_coders: int, slip: np.ndarray | float, random: np.random.Generator) -> np.ndarray:
    """Coders by items."""
    shape = (n_coders, len(truth))
    return np.where(random.random(shape) < slip, random.integers(N_LABELS, size=shape), truth)


def _file(n_questions: int) -> bytes:
    random = np.random.default_rng(0)
    columns = {"item": np.tile(np.arange(N_ITEMS), N_CODERS), "coder": np.repeat(list("abcde"), N_ITEMS)}
    for number in range(n_questions):
        columns[f"q{number}"] = _votes(random.integers(N_LABELS, size=N_ITEMS), N_CODERS, 0.2, random).ravel()
    return str(pd.DataFrame(columns).to_csv(index=False)).encode()


def _overview(data: io.BytesIO | pd.DataFrame) -> Reliability:
    found = evalcore.measure_agreement(data).overview
    assert isinstance(found, Reliability)
    return found


def _cpu_seconds(n_questions: int) -> float:
    content = _file(n_questions)
    start = time.process_time()
    table = _overview(io.BytesIO(content)).table
    assert len(table) == n_questions and table["alpha_low"].notna().all()
    return time.process_time() - start


def speed() -> None:
    _cpu_seconds(2)  # Loads the modules.
    few, many = min(_cpu_seconds(50) for _ in range(3)), _cpu_seconds(500)
    header("From the CSV's bytes to the table with intervals", "CPU time", "Target")
    row("50 questions, 5 coders, 2,000 items", duration(few), "3 s")
    row("500 questions", f"{duration(many)}, {many / few:.1f} times as much", "12 times")


def coverage(runs: int = 150) -> None:
    """Half of the items are easy and half hard, in both rounds, so repeating items correlates the two alphas."""
    header("Items in a round", "Repeated", "Coverage of the change", "Mean width")
    slips = (0.6, 0.4)
    before, after = ((1 - slip) ** 2 / 2 + 0.5 for slip in slips)
    for n_items, repeated in ((30, 30), (100, 100), (100, 50), (100, 0)):
        random, hits, widths = np.random.default_rng(n_items + repeated), 0, []
        for _ in range(runs):
            n_all = 2 * n_items - repeated
            truth, hard, frames = random.integers(N_LABELS, size=n_all), random.random(n_all) < 0.5, []
            for name, (slip, items) in enumerate(
                zip(slips, (np.arange(n_items), np.arange(n_all)[-n_items:]), strict=True)
            ):
                votes = _votes(truth[items], 3, slip * hard[items], random).ravel()
                coders = np.repeat(list("abc"), n_items)
                frames.append(pd.DataFrame({"round": name, "item": np.tile(items, 3), "coder": coders, "label": votes}))
            found = _overview(pd.concat(frames, ignore_index=True)).by_round.iloc[-1]
            hits += found["change_low"] <= after - before <= found["change_high"]
            widths.append(found["change_high"] - found["change_low"])
        row(str(n_items), str(repeated), f"{hits / runs:.1%}", f"{np.mean(widths):.2f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("speed", "coverage"):
        {"speed": speed, "coverage": coverage}[name]()
