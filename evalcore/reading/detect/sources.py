"""The sources in one file: whose labels each holds, and what to call it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.detect.guess import step_to
from evalcore.reading.detect.number_rules import model_key
from evalcore.reading.file import names_in
from evalcore.reading.plan import KINDS, LABEL_ROLES, Answer, ColumnPlan, Scores, SourcePlan
from evalcore.reading.recipe import Upload
from evalcore.reading.table import Table
from evalcore.study.data import SourceKind
from evalcore.study.notes import InputError, Note, Step

_MOST_UNDECIDED = 30
_AS = {"annotator": "people's labels", "gold": "gold", "model": "a model's predictions"}
_UNKNOWN = "Nothing says whose labels these are."
_DEFAULT_HEADERS = ("0", "V1")
"""What pandas and R call a column that has no name."""


def find_sources(
    table: Table, columns: Sequence[ColumnPlan], upload: Upload, *, alone: bool
) -> tuple[list[SourcePlan], SourcePlan | None, list[Note]]:
    """The sources, and what a new value of the `who` column would be. The user decides, then the drop zone, then the
    names of the columns, and last the file's."""
    file = words.stem(upload.name)
    sources, notes = _with_scores(table, columns, _label_columns(table, columns, file), file)
    newcomer = None
    if who := next((column.name for column in columns if column.role == "who"), None):
        sources, newcomer = _by_who(table, who, sources, upload)
    else:
        sources = _settled(sources, upload, alone=alone)
    if upload.zone and not upload.kind:
        sources, doubts = _in_zone(table, sources, upload.zone)
        notes += doubts
        newcomer = newcomer and replace(newcomer, kind=None if upload.zone == "gold" else upload.zone)
    if upload.kind:
        free = [source for source in sources if source.set_by != "user"]
        theirs = [source for source in free if source.kind != "gold"]
        if upload.kind != "gold" or len(theirs) == len(sources):
            chosen = set(theirs or free)
            sources = [_as_given(source, upload.kind) if source in chosen else source for source in sources]
            newcomer = newcomer and _as_given(newcomer, upload.kind)
    kinds, names = dict(upload.kinds), dict(upload.names)
    for at, source in enumerate(sources):
        if kinds.get(source.key) in KINDS:
            source = _as_given(source, cast(SourceKind, kinds[source.key]))
        if name := names.get(source.key, "").strip():
            source = replace(source, name=name, named_by_file=False)
        seems_model = not source.kind and bool(source.scores or words.has(source.name, words.MODEL_NAMES))
        sources[at] = replace(source, left_out=kinds.get(source.key) == "ignore", seems_model=seems_model)
    return sources, newcomer, notes


def _in_zone(table: Table, sources: list[SourcePlan], zone: SourceKind) -> tuple[list[SourcePlan], list[Note]]:
    """Another kind stands only where it is unmistakable, and the file also has a source of the zone's kind."""

    def is_plainly_other(source: SourcePlan) -> bool:
        if source.kind in (None, zone):
            return False
        beside_gold = not words.kind_named(source.key) and any(other.kind == "gold" for other in sources)
        by_values = source.kind == "gold" or (source.kind == "model" and bool(source.scores or beside_gold))
        return by_values or source.set_by != "guess" or words.is_unmistakable(source.key, source.kind)

    free = [source for source in sources if source.set_by != "user" and source.column]
    theirs = [source for source in free if not is_plainly_other(source)]
    overruled = [] if theirs or any(source.kind == zone for source in sources) else free
    theirs = theirs or overruled
    if zone == "gold":  # There is one gold.
        plain = theirs if len(theirs) == 1 else [source for source in theirs if words.is_generic(source.key)]
        theirs = plain if len(plain) == 1 and all(source.kind != "gold" for source in sources) else []
    moved = {source for source in theirs if source.kind != zone}
    named = [(each.key, each.kind) for each in overruled if each in moved and each.kind and not each.in_rows]
    if zone == "annotator" and not named:
        named = [(each.key, "model") for each in theirs if words.names_model(each.key) and not each.in_rows]
    doubts = []
    if named:
        text = (
            f"{first_few(key for key, _ in named)} in {quoted(table.name)} was read as its zone says, as {_AS[zone]}."
        )
        other = Answer("Go by the names of the columns", tuple(named))
        doubts.append(Note.warning(text, step_to(other), code="zone-or-name", answers=(other,)))
    zoned = [
        replace(each, kind=zone, reason="It was dropped in that zone.") if each in moved else each for each in sources
    ]
    return zoned, doubts


def _as_given(source: SourcePlan, kind: SourceKind) -> SourcePlan:
    return replace(source, kind=kind, reason="You chose this.", set_by="user")


def _label_columns(table: Table, columns: Sequence[ColumnPlan], file: str) -> list[SourcePlan]:
    """A source is named by its header or, where that does not say whose it is, by its file."""
    labels, sources = [column for column in columns if column.role in LABEL_ROLES], []
    for column in labels:
        by_file = column.name in table.unnamed or words.is_generic(column.name) or column.name in table.known
        by_file = by_file or (len(labels) == 1 and column.name in _DEFAULT_HEADERS)
        kind = None if column.role == "label" else cast(SourceKind, column.role)
        name, set_by = file if by_file else column.name, column.set_by if kind else "guess"
        sources.append(SourcePlan(column.name, name, kind, column.reason, column.name, set_by, named_by_file=by_file))
    sharing = [source for source in sources if source.name == file and source.kind != "gold"]
    own = {each: f"{file} {each.key}" if each.key in table.unnamed else each.key for each in sharing}
    return [replace(each, name=own[each]) if each in own and len(own) > 1 else each for each in sources]


def _with_scores(
    table: Table, columns: Sequence[ColumnPlan], sources: list[SourcePlan], file: str
) -> tuple[list[SourcePlan], list[Note]]:
    """Give each family of probability columns to its model; without predicted labels, it is a model of its own."""
    families = defaultdict(list)
    for column in columns:
        if column.plain_role == "probability":
            families[column.role.partition(":")[2]].append(column.name)
    notes, roles = [], {column.role for column in columns}
    for model, family in families.items():
        scores = Scores(tuple(family))
        owners = [each for each in sources if each.kind == "model" and each.column]
        owners = owners or [each for each in sources if each.kind is None]
        if model:
            exact = [each for each in sources if model in (each.key, each.name) and each.kind != "gold"]
            owners = exact or [each for each in owners if model_key(each.key) == model_key(model)]
        if len(owners) > 1:
            whose = first_few(each.key for each in owners)
            text = f"{first_few(family)} in {quoted(table.name)} could belong to {whose}, and was left out."
            step = Step("Say whose it is using {}.", role=f"{family[0]}=probability:MODEL")
            notes.append(Note.warning(text, step, code="whose-scores"))
        elif owners:
            # People state their confidence too, so one score does not make a model.
            kind = "model" if model or (len(family) > 1 and (len(sources) > 1 or "who" in roles)) else owners[0].kind
            sources[sources.index(owners[0])] = replace(owners[0], kind=kind, scores=scores)
        else:
            source = SourcePlan(model or family[0], model or file, "model", "It gives probabilities.", None)
            sources.append(replace(source, scores=scores, named_by_file=not model))
    return sources, notes


def _settled(sources: list[SourcePlan], upload: Upload, *, alone: bool) -> list[SourcePlan]:
    """Decide the columns whose own names leave their kind open."""
    undecided = [source.key for source in sources if source.kind is None]
    has_gold = any(source.kind == "gold" for source in sources)
    known = [key for key in undecided if words.has(key, words.MODEL_NAMES)] if has_gold else []
    endings = {words.words_in(key)[-1:] for key in known if len(words.words_in(key)) > 1}
    models = [key for key in undecided if key in known or words.words_in(key)[-1:] in endings]
    decided: dict[str, tuple[SourceKind | None, str]] = dict.fromkeys(models, ("model", "It is named like a model."))
    undecided = [key for key in undecided if key not in models]
    by_file = None if upload.zone else words.kind_of_file(upload.name)
    people = any(source.kind in ("gold", "annotator") for source in sources)
    if not alone and any(source.scores and len(source.scores.columns) > 1 for source in sources):
        by_file = by_file or "model"
    if by_file == "model" and alone and (len(sources) > 1 or any(each.scores for each in sources)) and not people:
        by_file = None  # A lone `predictions.csv` must hold its gold too.
    if by_file == "gold":
        plain = undecided if len(undecided) == 1 else list(filter(words.is_generic, undecided))
        undecided = plain if len(plain) == 1 and not has_gold else []
    if by_file:
        decided |= dict.fromkeys(undecided, (by_file, "The file's name or its probabilities say so."))
    settled = []
    for source in sources:
        kind, reason = decided.get(source.key, (None, _UNKNOWN))
        settled.append(source if source.kind else replace(source, kind=kind, reason=reason))
    return settled


def _by_who(table: Table, who: str, sources: list[SourcePlan], upload: Upload) -> tuple[list[SourcePlan], SourcePlan]:
    theirs = [source for source in sources if source.kind is None or source.scores]
    theirs = [source for source in theirs if source.column] or theirs
    theirs = theirs or [source for source in sources if source.kind != "gold"]
    if len(theirs) != 1:
        has = f"several: {first_few(source.key for source in theirs)}" if theirs else "none"
        raise InputError(
            f"{quoted(who)} in {quoted(table.name)} says who judged, so one column must hold their labels, and there "
            f"is {has}.",
            Step("Choose it using {}.", role="NAME=label"),
            code="who-needs-label",
        )
    (labels,), names = theirs, names_in(table.columns[who]).names.tolist()
    header = "annotator" if who in table.known else "" if who in table.unnamed else who
    kind = words.kind_named(header) or labels.kind or words.kind_named(labels.key)
    if kind is None and (len(names) > _MOST_UNDECIDED or words.has(header, words.PEOPLE)):
        kind = "annotator"
    reason = f"It is a value of {quoted(who)}."
    if kind not in ("annotator", "model"):
        hint = None if upload.zone else words.kind_of_file(upload.name)
        kind = hint if hint != "gold" or len(names) == 1 else None
        reason = "The file's name says so." if kind else _UNKNOWN
    newcomer = SourcePlan("", "", kind, reason, labels.column, in_rows=True, scores=labels.scores)
    each = []
    for name in names:
        source = replace(newcomer, key=name, name=name)
        by_name = words.kind_named(name, surely=True) if len(names) <= 1000 else None
        if name in table.kinds:
            source = replace(
                source, kind=table.kinds[name], reason=f"That is its meaning in {table.kind}.", set_by="format"
            )
        elif by_name and (by_name != "gold" or words.only(name, words.GOLD, words.LABEL)):
            source = replace(source, kind=by_name, reason="Its name says so.")
        each.append(source)
    at = sources.index(labels)
    return [*sources[:at], *each, *sources[at + 1 :]], newcomer
