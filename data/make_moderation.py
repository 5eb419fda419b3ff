"""The moderation sample: two simulated models' scores, of which the better one is planted with a blind spot."""

import numpy as np
import pandas as pd
from scipy import special

POSTS = 3000
LANGUAGES = {"English": 0.56, "Spanish": 0.18, "German": 0.12, "Portuguese": 0.08, "French": 0.06}
SURFACES = {"comment": 0.5, "chat": 0.3, "profile": 0.2}
BLIND_SPOT = "Portuguese"


def tables(seed: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    language, surface = (rng.choice(list(shares), POSTS, p=list(shares.values())) for shares in (LANGUAGES, SURFACES))
    abusive = rng.random(POSTS) < 0.35
    shared = rng.normal(size=POSTS)

    def chances(separation: float, noticed: np.typing.NDArray[np.bool_]) -> np.typing.NDArray[np.float64]:
        """Calibrated where the model notices all that is abusive. The two models find the same posts hard."""
        signal = separation * (noticed - 0.5) + 0.8 * shared + 0.6 * rng.normal(size=POSTS)
        return np.asarray(special.expit(separation * signal + special.logit(0.35)).round(3))

    overlooked = (language == BLIND_SPOT) & (rng.random(POSTS) < 0.85)
    ids = [f"P{number:04}" for number in range(1, POSTS + 1)]
    posts = {"id": ids, "language": language, "surface": surface}
    posts |= {"account_days": np.ceil(rng.lognormal(5, 1.2, POSTS)).astype(int)}
    return {
        "moderation/posts.csv": pd.DataFrame(posts | {"gold": np.where(abusive, "abusive", "fine")}),
        "moderation/production.csv": pd.DataFrame({"id": ids, "prob_abusive": chances(2.3, abusive)}),
        "moderation/candidate.csv": pd.DataFrame({"id": ids, "prob_abusive": chances(3.2, abusive & ~overlooked)}),
    }
