"""Work is remembered on the data that it is about, so it is freed with that data and never shared between visitors."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from evalcore.study.options import Options

T = TypeVar("T")
Work = TypeVar("Work", bound=Callable[..., Any])
_ABSENT = object()


class Memo(dict[Hashable, Any]):
    """The latest results, by key."""

    def __init__(self, size: int = 48) -> None:
        self.size = size

    def recall(self, key: Hashable, work: Callable[[], T]) -> T:
        kept = self.pop(key, _ABSENT)
        value: T = work() if kept is _ABSENT else kept
        self[key] = value
        for oldest in list(self)[: -self.size]:
            self.pop(oldest, None)
        return value

    def __reduce__(self) -> tuple[type[Memo], tuple[int]]:
        """A pickle holds the data alone."""
        return Memo, (self.size,)


@cache
def options_taken(work: Callable[..., Any]) -> type[Options] | None:
    """The kind of options that a function declares for its parameter `options`."""
    work = inspect.unwrap(work)
    kind = work.__annotations__.get("options")
    return cast(type[Options] | None, work.__globals__[kind] if isinstance(kind, str) else kind)


def remembered(work: Work) -> Work:
    """Do `work(study, options, ...)` once for each study, each value of its own options, and the other arguments.

    It is handed only the kind of options that it declares, so it cannot depend on one that its key lacks.
    """

    @wraps(work)
    def recall(study: Any, *arguments: Any, **keywords: Any) -> Any:
        if kind := options_taken(work):
            arguments = (kind.of(arguments[0]), *arguments[1:])
        key = (work.__module__, work.__qualname__, arguments, tuple(keywords.items()))
        return study.memo.recall(key, lambda: work(study, *arguments, **keywords))

    return cast(Work, recall)
