AVERAGES = ("micro", "macro", "weighted")
MEASURES = ("precision", "recall", "f1")
METRICS = (
    "accuracy",
    *(f"{average}-{measure}" for average in (*AVERAGES, "samples", "entity") for measure in MEASURES),
    "balanced-accuracy",
    "mcc",
    "kappa",
)
