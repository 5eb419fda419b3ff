"""A 16:9 PowerPoint deck whose charts and tables can be edited."""

from __future__ import annotations

import io
from typing import Any

import pandas as pd
import pptx
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Inches, Pt

from evalcore.phrases import printable, shortened
from evalcore.report.common import style
from evalcore.report.common.names import short_names
from evalcore.report.export.document import Document, Slide
from evalcore.report.export.pictures import Bars, Grid, Points, ink_on
from evalcore.report.export.workbook import open_workbook, text_sheet

_WIDTH, _HEIGHT, _MARGIN = 13.333, 7.5, 0.6
_TITLE_ONLY = 5
_GREY = "#5C636E"
_PICTURE = (1.7, 4.2)
_NUMBER_FORMATS = {"count": ("#,##0", "#,##0"), "share": ("0.0%", "0%"), "decimal": ("0.000", "General")}
"""For a bar's value, and for the axis."""


def to_powerpoint(document: Document) -> bytes:
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Inches(_WIDTH), Inches(_HEIGHT)
    _widen_template(deck)
    properties = deck.core_properties
    properties.title, properties.author, properties.last_modified_by, properties.comments = "Findings", "", "", ""
    for slide in document.slides:
        _add_finding(deck, slide, document)
    last = _add_slide(deck, "Methods and signature")
    _add_text(last, [document.methods], (1.5, 4.2), 15 if len(document.methods) < 1500 else 12)
    _add_text(last, [document.signature], (5.9, 1.3), 10, _GREY)
    buffer = io.BytesIO()
    deck.save(buffer)
    return buffer.getvalue()


def _widen_template(deck: Any) -> None:
    """The default template is 4:3, so slides that the user adds would have their text off centre."""
    for page in (deck.slide_master, *deck.slide_layouts):
        for shape in page.placeholders:
            if shape.element.spPr.find(qn("a:xfrm")) is not None:
                shape.left, shape.width = round(shape.left * 4 / 3), round(shape.width * 4 / 3)


def _add_finding(deck: Any, finding: Slide, document: Document) -> None:
    slide, picture = _add_slide(deck, finding.headline), finding.picture
    if isinstance(picture, Points):
        for paragraph in _add_text(slide, list(picture.lines), _PICTURE, 18).paragraphs:
            _make_bullet(paragraph)
    elif isinstance(picture, Bars):
        _add_bars(slide, picture)
    else:
        _add_grid(slide, picture)
    _add_text(slide, [" ".join([finding.line, finding.note]).strip()], (6.05, 0.9), 16)
    _add_text(slide, [document.in_force], (7.0, 0.35), 11, _GREY)
    slide.notes_slide.notes_text_frame.text = "\n".join(
        map(printable, filter(None, [finding.note, document.signature]))
    )


def _box(top: float, height: float) -> tuple[int, int, int, int]:
    return Inches(_MARGIN), Inches(top), Inches(_WIDTH - 2 * _MARGIN), Inches(height)


def _add_slide(deck: Any, headline: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
    title = slide.shapes.title
    title.left, title.top, title.width, title.height = _box(0.3, 1.35)
    _write(title.text_frame, [headline], 28 if len(headline) < 140 else 22, style.INK, bold=True)
    return slide


def _add_text(slide: Any, lines: list[str], place: tuple[float, float], size: int, colour: str = style.INK) -> Any:
    frame = slide.shapes.add_textbox(*_box(*place)).text_frame
    _write(frame, lines, size, colour)
    for paragraph in frame.paragraphs[1:]:
        paragraph.space_before = Pt(size * 0.7)
    return frame


def _make_bullet(paragraph: Any) -> None:
    look = paragraph._p.get_or_add_pPr()
    look.attrib.update({"marL": str(Pt(20)), "indent": str(-Pt(20))})
    look.append(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'))


def _write(frame: Any, lines: list[str], size: int, colour: str, *, bold: bool = False, align: Any = None) -> None:
    frame.word_wrap = True
    for place, line in enumerate(lines):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = align or PP_ALIGN.LEFT
        run = paragraph.add_run()
        run.text = printable(line)
        run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, _colour(colour)


def _colour(code: str) -> Any:
    return RGBColor(*bytes.fromhex(code[1:]))  # type: ignore[no-untyped-call]


class _BarData(CategoryChartData):
    """python-pptx would write a category such as `=1+1` into the chart's workbook as a formula."""

    def __init__(self, bars: Bars, number_format: str) -> None:
        super().__init__(number_format)  # type: ignore[no-untyped-call]
        values = [None if pd.isna(value) else float(value) for value in bars.rows["value"]]
        short = short_names(bars.rows["label"], 60)
        labels = [printable(short[label]) for label in bars.rows["label"]]
        self._cells = [(None, printable(bars.title)), *zip(labels, values, strict=True)]
        self.categories = labels
        self.add_series(printable(bars.title), values)  # type: ignore[no-untyped-call]

    @property
    def xlsx_blob(self) -> bytes:
        buffer = io.BytesIO()
        with open_workbook(buffer) as workbook:
            sheet = text_sheet(workbook, "Sheet1")
            for place, row in enumerate(self._cells):
                sheet.write_row(place, 0, row)
        return buffer.getvalue()


def _add_bars(slide: Any, bars: Bars) -> None:
    number_format, on_axis = _NUMBER_FORMATS[bars.number_format]
    chart = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *_box(*_PICTURE), _BarData(bars, number_format)).chart
    chart.has_legend = chart.has_title = False
    chart.font.size, chart.font.color.rgb = Pt(18 if len(bars.rows) <= 8 else 15), _colour(style.INK)
    categories, values = chart.category_axis, chart.value_axis
    categories.reverse_order, categories.major_tick_mark = True, XL_TICK_MARK.NONE
    categories.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    values.has_major_gridlines, values.minimum_scale = False, float(bars.ends[0])
    values.tick_labels.number_format, values.tick_labels.number_format_is_linked = on_axis, False
    values.tick_label_position, values.major_tick_mark = XL_TICK_LABEL_POSITION.HIGH, XL_TICK_MARK.NONE
    values.format.line.fill.background()
    if bars.ends[1] == 1:
        values.maximum_scale = 1.0
    _write(values.axis_title.text_frame, [bars.title], 15, _GREY, align=PP_ALIGN.CENTER)
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = 45, False
    series = plot.series[0]
    series.invert_if_negative = False
    series.data_labels.show_value = True
    for point, row in zip(series.points, bars.rows.itertuples(), strict=True):
        point.format.fill.solid()
        point.format.fill.fore_color.rgb = _colour(row.colour)
        # At the foot of a bar its value is clear of the interval; a short bar has no room for it.
        inside, label = row.value > 0.13 * (bars.ends[1] - bars.ends[0]), point.data_label
        label.position = XL_LABEL_POSITION.INSIDE_BASE if inside else XL_LABEL_POSITION.OUTSIDE_END
        label.font.bold, label.font.size = True, chart.font.size
        label.font.color.rgb = _colour(ink_on(row.colour) if inside else style.INK)
    for name in series._element.iter(qn("c:showSerName")):
        name.set("val", "0")
    if bars.rows["low"].notna().any():
        series._element.find(qn("c:cat")).addprevious(_error_bars(bars.rows))


def _error_bars(rows: pd.DataFrame) -> Any:
    """python-pptx has no interface for these."""

    def side(name: str, lengths: pd.Series) -> str:
        points = "".join(f'<c:pt idx="{at}"><c:v>{n:.6f}</c:v></c:pt>' for at, n in enumerate(lengths.fillna(0)))
        return f'<c:{name}><c:numLit><c:ptCount val="{len(lengths)}"/>{points}</c:numLit></c:{name}>'

    sides = side("plus", rows["high"] - rows["value"]) + side("minus", rows["value"] - rows["low"])
    line = f'<c:spPr><a:ln w="22225"><a:solidFill><a:srgbClr val="{style.INK[1:]}"/></a:solidFill></a:ln></c:spPr>'
    kind = '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
    return parse_xml(f"<c:errBars {nsdecls('c', 'a')}>{kind}{sides}{line}</c:errBars>")


def _add_grid(slide: Any, grid: Grid) -> None:
    rows, columns = grid.rows, grid.columns
    table = slide.shapes.add_table(len(rows) + 1, len(columns) + 1, *_box(*_PICTURE)).table
    table.horz_banding = False
    table.columns[0].width = Inches(3.1)
    for column in list(table.columns)[1:]:
        column.width = Inches((_WIDTH - 2 * _MARGIN - 3.1) / len(columns))
    corner = ", ".join(
        f"{title} {arrow}" for title, arrow in ((grid.row_title, "↓"), (grid.column_title, "→")) if title
    )
    headers = [(0, 0, corner)] + [(0, at, name) for at, name in enumerate(columns, 1)]
    headers += [(at, 0, name) for at, name in enumerate(rows, 1)]
    cells = [(*header, "#FFFFFF", style.INK) for header in headers]
    for cell in grid.cells.itertuples():
        cells.append((rows.index(cell.row) + 1, columns.index(cell.column) + 1, cell.text, cell.colour, cell.ink))
    size = 17 if max(len(rows), len(columns)) <= 6 else 13
    for row, column, text, fill, ink in cells:
        cell = table.cell(row, column)
        cell.vertical_anchor = MSO_ANCHOR.MIDDLE
        cell.fill.solid()
        cell.fill.fore_color.rgb = _colour(fill)
        _write(cell.text_frame, [shortened(text, 44)], size, ink, align=PP_ALIGN.CENTER if column else PP_ALIGN.RIGHT)
