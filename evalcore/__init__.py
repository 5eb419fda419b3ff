"""Judge labels, and the models scored against them.

The names exported here are the public API; every submodule is private. They load on first use, so that the
command starts without importing pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalcore.version import VERSION as __version__

if TYPE_CHECKING:
    from evalcore.analysis.agreement.coefficients import measure_agreement
    from evalcore.analysis.compare.ranking import compare_models
    from evalcore.analysis.folds.fixed import score_folds
    from evalcore.analysis.folds.retrain import cross_validate
    from evalcore.analysis.gold.build import build_gold
    from evalcore.analysis.scores.models import score_models
    from evalcore.reading.load import load
    from evalcore.study.data import Study
    from evalcore.study.notes import InputError

__all__ = [
    "InputError",
    "Study",
    "__version__",
    "build_gold",
    "compare_models",
    "cross_validate",
    "load",
    "measure_agreement",
    "score_folds",
    "score_models",
]

_HOMES = {
    "InputError": "study.notes",
    "Study": "study.data",
    "build_gold": "analysis.gold.build",
    "compare_models": "analysis.compare.ranking",
    "cross_validate": "analysis.folds.retrain",
    "load": "reading.load",
    "measure_agreement": "analysis.agreement.coefficients",
    "score_folds": "analysis.folds.fixed",
    "score_models": "analysis.scores.models",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evalcore' has no attribute {name!r}")
    return getattr(import_module(f"evalcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
