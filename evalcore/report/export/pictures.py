"""The few forms that a slide's picture takes. They are plain data, so that a page, a web report and PowerPoint can
each draw them natively."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from evalcore.phrases import amount, decimal, percent
from evalcore.report.common import style
from evalcore.study.result import Estimate

MOST_BARS = 10
_FORMATS: dict[str, Callable[[float], str]] = {"count": amount, "share": percent, "decimal": decimal}


@dataclass(frozen=True, eq=False)
class Bars:
    """Horizontal bars from zero, each with its value written beside it and, if known, its interval."""

    rows: pd.DataFrame
    """label, value, low, high, colour, text."""
    title: str
    number_format: str
    """For the axis: `count`, `share` or `decimal`."""

    @property
    def ends(self) -> tuple[float, float]:
        """The range of the axis."""
        numbers = self.rows[["value", "low", "high"]]
        low, high = min(0.0, numbers.min().min()), max(0.0, numbers.max().max())
        return (
            (low, high or 1.0)
            if self.number_format == "count"
            else (low, max(high, 1.0) if high > 0.4 else high or 1.0)
        )


@dataclass(frozen=True, eq=False)
class Grid:
    """A coloured table."""

    cells: pd.DataFrame
    """row, column, text, colour, ink; in the order of rows and columns."""
    row_title: str = ""
    column_title: str = ""

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(self.cells["row"]))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(self.cells["column"]))


@dataclass(frozen=True)
class Points:
    """A short list."""

    lines: tuple[str, ...]


def bars(rows: Iterable[tuple[str, Estimate, str]], title: str, number_format: str) -> Bars:
    """From each bar's label, estimate and colour."""
    frame = pd.DataFrame({"label": label, "colour": colour} | found.cells() for label, found, colour in rows)
    frame = frame.head(MOST_BARS)
    return Bars(frame.assign(text=frame["value"].map(_FORMATS[number_format])), title, number_format)


def shade(share: float) -> tuple[str, str]:
    """A fill from pale (0) to deep (1), and an ink that reads on it."""
    pale, deep = (bytes.fromhex(colour[1:]) for colour in style.SHADES)
    fill = bytes(round(a + (b - a) * share) for a, b in zip(pale, deep, strict=True))
    return f"#{fill.hex()}", ink_on(f"#{fill.hex()}")


def ink_on(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return "#FFFFFF" if 0.299 * red + 0.587 * green + 0.114 * blue < 145 else style.INK


def chart_of(picture: Bars | Grid, *, height: int = 300, font_size: int = 16, ink: str = style.INK) -> style.Chart:
    """`ink` is the colour of text that stands on the background."""
    layers = _bar_layers(picture, font_size, ink) if isinstance(picture, Bars) else _grid_layers(picture, font_size)
    fonts = {"labelFontSize": font_size, "titleFontSize": font_size - 2, "labelColor": ink, "titleColor": ink}
    config = {"axis": fonts | {"titleFontWeight": "normal"}, "view": {"stroke": None}}
    return alt.LayerChart(layer=layers, height=height, config=config)


def _axis(font_size: int, longest: int = 27, **options: Any) -> alt.Axis:
    return style.category_axis(longest, labelFontSize=font_size, labelLimit=int(0.62 * longest * font_size), **options)


def _bar_layers(bars: Bars, font_size: int, ink: str) -> list[alt.Chart]:
    low, high = bars.ends
    rows = bars.rows.assign(reach=bars.rows[["value", "high"]].max(axis=1).fillna(0).clip(lower=0))
    number_format = {"count": ",d", "share": "%", "decimal": ".2~f"}[bars.number_format]
    scale = alt.Scale(domain=[low, high + (high - low) * 0.14], nice=False)
    axis = alt.Axis(format=number_format, tickCount=5, grid=False, tickMinStep=int(bars.number_format == "count"))
    labels = _axis(font_size, names=rows["label"])
    y = alt.Y("label:N", sort=rows["label"].tolist(), title=None, axis=labels)
    base = alt.Chart(rows).encode(y.scale(paddingInner=0.3, paddingOuter=1 if len(rows) < 4 else 0.15))
    return [
        base.mark_bar().encode(
            alt.X("value:Q", title=bars.title, scale=scale, axis=axis), alt.Color("colour:N").scale(None)
        ),
        base.mark_rule(strokeWidth=2.5, color=ink).encode(alt.X("low:Q", title=bars.title), x2="high:Q"),
        base.mark_text(align="left", dx=8, fontSize=font_size, fontWeight="bold", color=ink).encode(
            alt.X("reach:Q", title=bars.title), text="text:N"
        ),
    ]


def _grid_layers(grid: Grid, font_size: int) -> list[alt.Chart]:
    top = _axis(font_size, 72 // len(grid.columns), names=grid.columns, orient="top", labelAngle=0)
    side = _axis(font_size, names=grid.rows)
    base = alt.Chart(grid.cells).encode(
        alt.X("column:N", sort=grid.columns, title=grid.column_title or None, axis=top),
        alt.Y("row:N", sort=grid.rows, title=grid.row_title or None, axis=side),
    )
    limit = 44 * font_size / len(grid.columns)
    return [
        base.mark_rect(stroke="#FFFFFF", strokeWidth=2).encode(alt.Color("colour:N").scale(None)),
        base.mark_text(fontSize=font_size, limit=limit).encode(alt.Color("ink:N").scale(None), text="text:N"),
    ]
