"""Studies of format 1, which held what the user had overruled but no plan."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from msgspec import structs
from msgspec.structs import asdict

from evalcore.phrases import first_few, quoted
from evalcore.reading import tools, words
from evalcore.reading.build.questions import is_split
from evalcore.reading.detect.files import detect_file, sniff_table
from evalcore.reading.detect.guess import step_to
from evalcore.reading.detect.plans import detect
from evalcore.reading.formats import workbook
from evalcore.reading.formats.content import Content
from evalcore.reading.formats.decoding import unpacked
from evalcore.reading.plan import AS_IS, Answer, FilePlan, Pairs, Record, Remark, Texts
from evalcore.reading.recipe import Blob, Recipe, Upload
from evalcore.reading.tools.common import GROUND_TRUTH
from evalcore.storage.schema import Choices, Member
from evalcore.study.data import SourceKind
from evalcore.study.notes import InputError, Note

_TOOLS_IDS = {"label-studio": "id", "label-studio-table": "id", "prodigy": "item"}
_MENDED = ("spare-column", "task-data", "reshaped", "counts-with-total", "counts-vary")
"""Notes on files that the version which wrote format 1 misread."""


class File(Member, frozen=True):
    zone: SourceKind | None = None
    party: SourceKind | None = None
    training: bool = False
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    roles: Pairs = ()
    parties: Pairs = ()
    names: Pairs = ()


class Reading(Record, frozen=True):
    role: Pairs = ()
    labels: Texts = ()
    missing: Texts = ()
    rename: Pairs = ()
    keep_case: bool = False
    label_separator: str | None = None
    map: str | Pairs | None = None
    join_on: str | None = None


class Manifest(Record, frozen=True):
    format: int
    written_by: str
    files: tuple[File, ...]
    reading: Reading
    choices: Choices


def migrated(manifest: Manifest, blobs: Sequence[Blob]) -> Recipe:
    """The plan is detected once, under the saved overrules. The release read one question and no rounds."""
    chose_ids = any(role == "item" for _, role in manifest.reading.role)
    uploads = (_as_read_then(upload, chose_ids) for upload in map(_upload, manifest.files, blobs))
    recipe = Recipe(tuple(uploads), **asdict(manifest.reading))
    with suppress(InputError):  # Reading the study will give the refusal, where the file can be mended.
        recipe = replace(recipe, one_question=is_split(detect(recipe)))
        kept = {upload: _named_against_zone(upload, recipe) for upload in recipe.in_use}
        as_then = (replace(upload, kinds=kept.get(upload, ()) + upload.kinds) for upload in recipe.uploads)
        plan = detect(replace(recipe, uploads=tuple(as_then)))
        files = (
            _explained(file, upload, kept[upload], recipe)
            for file, upload in zip(plan.files, recipe.in_use, strict=True)
        )
        recipe = replace(recipe, plan=structs.replace(plan, files=tuple(files)))
    return recipe


def _as_read_then(upload: Upload, chose_ids: bool) -> Upload:
    """The study keeps its items and names: one sheet was read, fewer tools were known, and their own ids were used."""
    try:
        table = sniff_table(upload)
    except InputError:
        return upload
    if table.dialect.stacked:
        return replace(
            upload, sheet=workbook.likeliest_sheet(Content(upload.name, unpacked(upload.name, upload.blob.data)))
        )
    if tools.reshapes(table.dialect.tool):
        return replace(upload, shape=AS_IS)
    tools_id = _TOOLS_IDS.get(table.dialect.tool or "")
    if tools_id is None:
        return upload
    moved = {
        f"model {name}": name for name, kind in table.kinds.items() if kind == "model" and not name.startswith("model")
    }
    names = {name: old for old, name in moved.items()} | {moved.get(key, key): name for key, name in upload.names}
    kinds = tuple((moved.get(key, key), kind) for key, kind in upload.kinds)
    headers = {"id": "task id", "data id": "id"} if "task id" in table.columns else {}
    roles = {headers.get(name, name): role for name, role in upload.roles}
    own = [name for name, (role, _) in table.known.items() if role == "item" and name != "item index"]
    if not chose_ids and "item" not in roles.values() and own not in ([], [headers.get(tools_id, tools_id)]):
        roles = {own[0]: "ignore", headers.get(tools_id, tools_id): "item"} | roles
    return replace(upload, roles=tuple(roles.items()), kinds=kinds, names=tuple(names.items()))


def _named_against_zone(upload: Upload, recipe: Recipe) -> Pairs:
    """Names outranked the drop zone then. That may have been what the user meant, so the study keeps those kinds."""
    if upload.zone is None:
        return ()
    by_names = detect_file(replace(upload, zone=None), recipe).sources
    by_zone = {source.key: source.kind for source in detect_file(upload, recipe).sources}
    if upload.zone == "gold" and len(by_names) == 1 and by_names[0].in_rows:
        return ()
    return tuple((each.key, each.kind) for each in by_names if each.kind and each.kind != by_zone.get(each.key))


def _explained(file: FilePlan, upload: Upload, kept: Pairs, recipe: Recipe) -> FilePlan:
    notes = [remark.note() for remark in file.notes if remark.code != "zone-or-name"]
    mended = (*_MENDED, "describes-item") if len(recipe.uploads) > 1 else _MENDED
    changes = [note.cause for note in notes if note.code in mended]
    judges = (each for each in file.sources if each.kind == "model" and each.set_by == "guess")
    changes += [f"{quoted(each.name)} is a model, not an annotator." for each in judges if _is_claude(each.name)]
    changes += ["Ground truth is gold, and no vote." for each in file.sources if each.key == GROUND_TRUTH]
    if changes:
        text = f"The version that saved this study misread {quoted(file.name)}, so the numbers have changed. "
        notes.insert(0, Note.warning(text + " ".join(changes), code="reading-mended"))
    if kept and upload.zone:
        other = Answer("Go by its zone", tuple((key, upload.zone) for key, _ in kept))
        text = (
            f"As when this study was saved, {first_few(key for key, _ in kept)} in {quoted(file.name)} is read as "
            f"{kept[0][1]} because of a name, though the file was dropped in the zone for {upload.zone} labels."
        )
        notes.insert(0, Note.warning(text, step_to(other), code="name-over-zone", answers=(other,)))
    return structs.replace(file, overrides=upload.overrides, notes=tuple(map(Remark.of, notes)))


def _is_claude(name: str) -> bool:
    """Its name was not known, so `claude_judge` was a judge like any other."""
    return "claude" in words.words_in(name) and words.has(name, words.ANNOTATOR) and not words.has(name, words.MODEL)


def _upload(file: File, blob: Blob) -> Upload:
    said = {name: value for name, value in asdict(file).items() if name not in ("member", "sha256", "party", "parties")}
    return Upload(blob=blob, kind=file.party, kinds=file.parties, **said)
