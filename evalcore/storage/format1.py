"""Studies of format 1, which held what the user had overruled but no plan."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from msgspec.structs import asdict

from evalcore.reading.detect.plans import detect
from evalcore.reading.plan import Pairs, Record, Texts
from evalcore.reading.recipe import Blob, Recipe, Upload
from evalcore.storage.schema import Choices, Member
from evalcore.study.data import SourceKind
from evalcore.study.notes import InputError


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
    """The plan is detected once, under the saved overrules."""
    recipe = Recipe(tuple(map(_upload, manifest.files, blobs)), **asdict(manifest.reading))
    with suppress(InputError):  # Reading the study will give the refusal, where the file can be mended.
        recipe = replace(recipe, plan=detect(recipe))
    return recipe


def _upload(file: File, blob: Blob) -> Upload:
    said = {name: value for name, value in asdict(file).items() if name not in ("member", "sha256", "party", "parties")}
    return Upload(blob=blob, kind=file.party, kinds=file.parties, **said)
