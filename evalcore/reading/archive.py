"""The saved study: a zip of the original files and one versioned JSON that says how to read and analyse them.

The JSON follows the fields of `Recipe`, `Upload` and `Settings`, so a new field is saved without a change here.
"""

from __future__ import annotations

import io
import json
import re
import zipfile
import zlib
from dataclasses import fields
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from evalcore.phrases import first_few, quoted
from evalcore.reading.recipe import Blob, Recipe, Upload
from evalcore.study.notes import InputError
from evalcore.study.options import Settings
from evalcore.version import VERSION

SUFFIX = ".evalcore"
FORMAT = 1
MOST_BYTES_IN_A_FILE = 500 * 2**20
MOST_BYTES_IN_ALL = 2000 * 2**20
MOST_BYTES_OF_SETTINGS = 50 * 2**20

_MANIFEST = "evalcore.json"
_FIRST_NAME_AT = 30
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


class _Damaged(Exception):
    """What is wrong, as the end of a sentence."""


class _Newer(Exception):
    """What this version does not know, as the end of a sentence."""


class _TooLarge(Exception):
    """The limit that was passed, as the end of a sentence."""


def is_archive(name: str, data: bytes) -> bool:
    """By its suffix, or by its first member, since browsers and mail programs rename files."""
    starts_as_one = data.startswith(b"PK\x03\x04") and data.startswith(_MANIFEST.encode(), _FIRST_NAME_AT)
    return starts_as_one or name.lower().endswith(SUFFIX)


def pack(recipe: Recipe, choices: Settings) -> bytes:
    """Equal recipes and choices give equal bytes."""
    members = {_member_name(number, upload.name): upload for number, upload in enumerate(recipe.uploads, 1)}
    manifest = {
        "format": FORMAT,
        "written_by": VERSION,
        "files": [
            {"member": member, "sha256": upload.blob.digest} | _values(upload, but="blob")
            for member, upload in members.items()
        ],
        "reading": _values(recipe, but="uploads"),
        "choices": _values(choices),
    }
    contents = {_MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode()}
    contents |= {member: upload.blob.data for member, upload in members.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member, data in contents.items():
            # The default date is fixed, but the default system is the one that writes.
            entry = zipfile.ZipInfo(member)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def unpack(name: str, data: bytes) -> tuple[Recipe, Settings]:
    """Nothing is written to disk and nothing in the file is run."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _study_in(archive)
    except _Newer as news:
        raise InputError(
            f"{quoted(name)} was saved by a newer Evalcore than this one ({VERSION}): {news}. "
            "Update Evalcore to open it."
        ) from None
    except _TooLarge as limit:
        raise InputError(f"{quoted(name)} is too large to open: {limit}. Unzip it and load fewer files.") from None
    except (_Damaged, *_FAULTS) as fault:
        cause = fault if isinstance(fault, _Damaged) else "it is cut short, altered or not a zip file"
        raise InputError(
            f"{quoted(name)} is damaged or is not a saved study: {cause}. Get another copy, or load the original files."
        ) from None


def _study_in(archive: zipfile.ZipFile) -> tuple[Recipe, Settings]:
    try:
        manifest = json.loads(_read(archive, _MANIFEST, MOST_BYTES_OF_SETTINGS))
    except ValueError:
        raise _Damaged(f"its {_MANIFEST} is not JSON") from None
    if (version := _part(manifest, "format", int)) > FORMAT:
        raise _Newer(f"it has format {version}, and this version reads up to format {FORMAT}")
    files = _part(manifest, "files", list)
    if sum(_entry(archive, _part(file, "member", str)).file_size for file in files) > MOST_BYTES_IN_ALL:
        raise _TooLarge(f"its files hold more than {MOST_BYTES_IN_ALL >> 20:,} MB together")
    reading = _checked(Recipe, _part(manifest, "reading", dict))
    choices = _checked(Settings, _part(manifest, "choices", dict))
    try:
        Settings().changed(**choices)
    except InputError as error:
        raise _Damaged(f"a setting is not valid ({error})") from None
    reading["uploads"] = tuple(_upload(archive, file) for file in files)
    return Recipe(**reading), Settings(**choices)


def _upload(archive: zipfile.ZipFile, file: dict[str, Any]) -> Upload:
    name, digest = _part(file, "name", str), _part(file, "sha256", str)
    settings = _checked(Upload, {key: value for key, value in file.items() if key not in ("member", "sha256")})
    blob = Blob.of(_read(archive, file["member"], MOST_BYTES_IN_A_FILE))
    if blob.digest != digest:
        raise _Damaged(f"{quoted(name)} has changed since the study was saved")
    return Upload(blob=blob, **settings)


def _entry(archive: zipfile.ZipFile, member: str) -> zipfile.ZipInfo:
    try:
        return archive.getinfo(member)
    except KeyError:
        raise _Damaged(f"it lacks {quoted(member)}") from None


def _read(archive: zipfile.ZipFile, member: str, most: int) -> bytes:
    entry = _entry(archive, member)
    if entry.file_size > most:
        raise _TooLarge(f"{quoted(member)} holds more than {most >> 20:,} MB")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _Damaged(f"{quoted(member)} is compressed in a way that Evalcore does not write")
    with archive.open(entry) as stream:
        # Asking for the stated size bounds the memory, even where that size is untrue.
        return stream.read(entry.file_size)


def _part(node: Any, key: str, kind: type) -> Any:
    if not isinstance(node, dict) or type(node.get(key)) is not kind:
        raise _Damaged(f"its {_MANIFEST} has no usable {quoted(key)}")
    return node[key]


def _member_name(number: int, name: str) -> str:
    """A name that is safe to unzip anywhere; the true one is in the JSON."""
    return f"files/{number}-{re.sub(r'[^A-Za-z0-9._-]+', '_', name)[-80:]}"


def _values(record: Recipe | Upload | Settings, *, but: str = "") -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name != but}


def _checked(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    """JSON values as the fields of a dataclass. An unknown field might change a number, so it is never skipped."""
    hints = get_type_hints(kind)
    if unknown := [name for name in values if name not in hints]:
        raise _Newer(f"it has the setting {first_few(unknown)}")
    checked = {}
    for name, value in values.items():
        try:
            checked[name] = _as(hints[name], value)
        except TypeError:
            raise _Damaged(f"the setting {quoted(name)} cannot be {quoted(json.dumps(value))}") from None
    return checked


def _as(hint: Any, value: Any) -> Any:
    """A JSON value as the type `hint`, with lists as tuples. Raises TypeError if it is something else."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return _as(part, value)
            except TypeError:
                continue
    elif origin is tuple and isinstance(value, list):
        hints = parts[:1] * len(value) if parts[-1] is ... else parts
        if len(hints) == len(value):
            return tuple(map(_as, hints, value))
    elif hint is float and type(value) is int:
        return float(value)
    elif (origin is Literal and value in parts) or (hint in (str, int, float, bool, NoneType) and type(value) is hint):
        return value
    raise TypeError
