"""The few forms that a slide's picture takes. They are plain data, so that a page, a web report and PowerPoint can
each draw them natively."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd

from evalcore.phrases import amount, called, decimal, percent
from evalcore.report.common import style
from evalcore.report.summary import drawing
from evalcore.report.summary.line import Line
from evalcore.study.result import Estimate

MOST_BARS = 10
LONGEST_NAME, LONGEST_LABEL = 36, 48
"""In characters: the name of a model or a class, and the label of a row, which may say more."""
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

    @property
    def corner(self) -> list[str]:
        """The lines that say what the columns and the rows are."""
        return [f"{title} {arrow}" for title, arrow in ((self.column_title, "→"), (self.row_title, "↓")) if title]


@dataclass(frozen=True)
class Points:
    """A short list."""

    lines: tuple[str, ...]


@dataclass(frozen=True)
class Answers:
    """The lines of the summary, each with its small picture."""

    lines: tuple[Line, ...]


Picture = Bars | Grid | Points | Answers


def bars(rows: Iterable[tuple[str, Estimate, str]], title: str, number_format: str) -> Bars:
    """From each bar's label, estimate and colour."""
    frame = pd.DataFrame({"label": called(label), "colour": colour} | found.cells() for label, found, colour in rows)
    frame = frame.head(MOST_BARS)
    return Bars(frame.assign(text=frame["value"].map(_FORMATS[number_format])), title, number_format)


def of_many(total: int, which: str, most: int = MOST_BARS) -> str:
    """A sentence for a picture that leaves some out. `which` has a `{}` for how many it shows."""
    return f" Shown: {which.format(most)} of {total:,}." if total > most else ""


def texts_of(picture: Picture) -> list[str]:
    """All that may hold a name."""
    match picture:
        case Bars():
            return [picture.title, *picture.rows["label"]]
        case Grid():
            return [*picture.rows, *picture.columns, *picture.cells["text"]]
        case Points():
            return list(picture.lines)
        case Answers():
            return [text for line in picture.lines for text in (line.sentence, *(bar.label for bar in line.bars))]


def shade(share: float) -> tuple[str, str]:
    """A fill from pale (0) to deep (1), and an ink that reads on it."""
    pale, deep = (bytes.fromhex(colour[1:]) for colour in style.SHADES)
    fill = bytes(round(a + (b - a) * share) for a, b in zip(pale, deep, strict=True))
    return f"#{fill.hex()}", ink_on(f"#{fill.hex()}")


def ink_on(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return "#FFFFFF" if 0.299 * red + 0.587 * green + 0.114 * blue < 145 else style.INK


def styles() -> str:
    """The CSS that `as_html` needs."""
    return drawing.STYLES.read_text("utf-8") + Path(__file__).with_suffix(".css").read_text("utf-8")


def as_html(picture: Grid | Points | Answers) -> str:
    """These are mostly text, which a browser wraps and a chart cannot."""
    if isinstance(picture, Answers):
        return f'<div class="ev-answers">{"".join(map(drawing.as_html, picture.lines))}</div>'
    if isinstance(picture, Points):
        return f'<ul class="ev-points">{"".join(f"<li>{escape(line)}</li>" for line in picture.lines)}</ul>'
    cells = {
        (cell.row, cell.column): f'<td style="background:{cell.colour};color:{cell.ink}">{escape(cell.text)}</td>'
        for cell in picture.cells.itertuples()
    }
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in picture.columns)
    lines = [f"<td>{'<br>'.join(picture.corner)}</td>{head}"]
    for row in picture.rows:
        own = "".join(cells.get((row, column), "<td></td>") for column in picture.columns)
        lines.append(f'<th scope="row">{escape(row)}</th>{own}')
    return f'<table class="ev-grid">{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'


def grid(cells: Iterable[dict[str, str]], row_title: str = "", column_title: str = "") -> Grid:
    """From each cell's row, column, text and colour, and its ink unless that follows from the colour."""
    whole = (
        {"ink": ink_on(cell["colour"])} | cell | {"row": called(cell["row"], 160), "column": called(cell["column"])}
        for cell in cells
    )
    return Grid(pd.DataFrame(whole), row_title, column_title)


def chart_of(picture: Bars | Grid, *, height: int = 300, font_size: int = 16, ink: str = style.INK) -> style.Chart:
    """`ink` is the colour of text that stands on the background."""
    layers = _bar_layers(picture, font_size, ink) if isinstance(picture, Bars) else _grid_layers(picture, font_size)
    fonts = {"labelFontSize": font_size, "titleFontSize": font_size - 2, "labelColor": ink, "titleColor": ink}
    config = {"axis": fonts | {"titleFontWeight": "normal"}, "view": {"stroke": None}}
    return alt.LayerChart(layer=layers, height=height, config=config)


def _axis(font_size: int, longest: int = LONGEST_LABEL, **options: Any) -> alt.Axis:
    return style.category_axis(longest, labelFontSize=font_size, labelLimit=0, maxExtent=1000, **options)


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
    wrapped = grid.cells["text"].str.wrap(80 // len(grid.columns))
    base = alt.Chart(grid.cells.assign(text=wrapped)).encode(
        alt.X("column:N", sort=grid.columns, title=grid.column_title or None, axis=top),
        alt.Y("row:N", sort=grid.rows, title=grid.row_title or None, axis=side),
    )
    return [
        base.mark_rect(stroke="#FFFFFF", strokeWidth=2).encode(alt.Color("colour:N").scale(None)),
        base.mark_text(fontSize=font_size, lineBreak="\n").encode(alt.Color("ink:N").scale(None), text="text:N"),
    ]
