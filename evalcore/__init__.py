"""Judge labels, and the models scored against them.

The names exported here are the public API; every submodule is private. They load on first use, so that the
command starts without importing pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evalcore.version import VERSION as __version__

if TYPE_CHECKING:
    from evalcore.api import (
        build_gold,
        compare_models,
        cross_validate,
        estimate_prevalence,
        find_slices,
        judge_candidate,
        measure_agreement,
        score_folds,
        score_models,
        summarize,
    )
    from evalcore.storage.load import load
    from evalcore.study.data import Study
    from evalcore.study.notes import InputError

__all__ = [
    "InputError",
    "Study",
    "__version__",
    "build_gold",
    "compare_models",
    "cross_validate",
    "estimate_prevalence",
    "find_slices",
    "judge_candidate",
    "load",
    "measure_agreement",
    "score_folds",
    "score_models",
    "summarize",
]

_HOMES = {"InputError": "study.notes", "Study": "study.data", "load": "storage.load"}
"""Where the names are that `api` does not hold."""


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evalcore' has no attribute {name!r}")
    return getattr(import_module(f"evalcore.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
