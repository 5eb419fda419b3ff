"""Altair, imported when a chart is first drawn. A command prints sentences only, and Altair is a third of its start."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["alt"]


class _Altair:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("altair"), name)


if TYPE_CHECKING:
    import altair as alt
else:
    alt = _Altair()
