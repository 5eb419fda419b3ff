"""The codebook sample: simulated coders answer six questions about simulated posts, before and after training."""

import numpy as np
import pandas as pd

N_POSTS, IN_A_ROUND = 180, 120
QUESTIONS = {
    "topic": {"health": 0.35, "economy": 0.3, "migration": 0.2, "climate": 0.15},
    "tone": {"negative": 0.45, "neutral": 0.35, "positive": 0.2},
    "intensity": {"1": 0.15, "2": 0.25, "3": 0.3, "4": 0.2, "5": 0.1},
    "cites_source": {"no": 0.65, "yes": 0.35},
    "irony": {"no": 0.85, "yes": 0.15},
    "advert": {"no": 1.0},
}
"""Each question's answers, with their shares."""
SLIPS = {"topic": (0.08, 0.02), "tone": (0.3, 0.06), "intensity": (0.4, 0.25), "cites_source": (0.02, 0.02)}
SLIPS |= {"irony": (0.2, 0.18), "advert": (0, 0)}
"""The chance of a slip in each round. On `intensity` a slip is one step; elsewhere it is any answer at random."""
CARELESSNESS = {"sim_coder_1": 0.7, "sim_coder_2": 0.8, "sim_coder_3": 1.0, "sim_coder_4": 2.0}
MODEL_SLIPS = {"sim_model_small": 0.35, "sim_model_large": 0.15}


def _answers(question: str, truth: np.ndarray, slip: float, random: np.random.Generator) -> np.ndarray:
    labels = np.array(list(QUESTIONS[question]))
    near = np.clip(truth + random.choice([-1, 1], len(truth)), 0, len(labels) - 1)
    other = near if question == "intensity" else random.integers(len(labels), size=len(truth))
    return labels[np.where(random.random(len(truth)) < slip, other, truth)]


def tables(seed: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(seed)
    posts = np.array([f"post_{number:03}" for number in range(1, N_POSTS + 1)])
    truth = {name: random.choice(len(shares), N_POSTS, p=list(shares.values())) for name, shares in QUESTIONS.items()}
    sheets = []
    for at, rows in enumerate((slice(IN_A_ROUND), slice(-IN_A_ROUND, None))):
        for coder, factor in CARELESSNESS.items():
            answers = {name: _answers(name, truth[name][rows], SLIPS[name][at] * factor, random) for name in QUESTIONS}
            sheets.append(pd.DataFrame({"round": at + 1, "post_id": posts[rows], "coder": coder} | answers))
    models = {
        f"{name}_{model}": _answers(name, truth[name][-IN_A_ROUND:], slip, random)
        for name in ("topic", "tone", "intensity", "irony")
        for model, slip in MODEL_SLIPS.items()
    }
    return {
        "codebook/coders.csv": pd.concat(sheets, ignore_index=True),
        "codebook/models.csv": pd.DataFrame({"post_id": posts[-IN_A_ROUND:]} | models),
    }
