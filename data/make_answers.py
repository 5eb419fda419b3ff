"""The answers sample: simulated raters and simulated judges, all noise on one hidden quality."""

import numpy as np
import pandas as pd

from evalcore.arrays import Floats

ITEMS, RATED, RUNS = 900, 180, 2
TOPICS = {"billing": 3.5, "setup": 3.2, "troubleshooting": 2.5}
"""The mean quality of the answers on each topic."""
RATERS = {"sim_rater_1": 0.0, "sim_rater_2": 0.1, "sim_rater_3": -0.5, "sim_rater_4": 0.2, "sim_rater_5": 0.0}
"""Each rater's offset."""


def _steps(felt: Floats, lowest: int = 1) -> pd.Series:
    return pd.Series(np.clip(np.rint(felt), lowest, 5).astype(int)).astype(str)


def tables(seed: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(seed)
    about = pd.DataFrame({"id": [f"A{number:03}" for number in range(1, ITEMS + 1)]})
    about["sim_topic"] = random.choice(list(TOPICS), ITEMS, p=[0.4, 0.35, 0.25])
    quality = random.normal(about["sim_topic"].map(TOPICS), 1.0)
    votes = {name: _steps(random.normal(quality + offset, 0.6)) for name, offset in RATERS.items()}
    rated = np.sort(random.choice(ITEMS, RATED, replace=False))
    careful, generous, erratic = (random.normal(quality, sd) for sd in (0.4, 0.25, 0.6))
    runs = [
        about.assign(
            run=run,
            sim_judge_careful=_steps(random.normal(careful, 0.15)),
            sim_judge_generous=_steps(random.normal(generous + 0.9, 0.1), lowest=3),
            sim_judge_erratic=_steps(random.normal(erratic, 1.0)).mask(random.random(ITEMS) < 0.03, "cannot rate"),
        )
        for run in range(1, RUNS + 1)
    ]
    return {"answers/raters.csv": about[["id"]].assign(**votes).iloc[rated], "answers/judges.csv": pd.concat(runs)}
