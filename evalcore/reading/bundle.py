"""A zip of files, as doccano exports its annotators' work, stands for those files. It is read in memory."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace

from evalcore.reading import limits
from evalcore.reading.recipe import Blob, Upload

_ONE_THING = re.compile(r"(?i)xl/workbook\.\w+|mimetype|evalcore\.json|\[Content_Types\]\.xml|.*\.ann")
"""A member of a zip that is a format of its own: a workbook, another document, a saved study or a brat project."""
_CLUTTER = re.compile(r"(?i)(.*/)?(__MACOSX/.*|\..*|Thumbs\.db|(readme|licen[cs]e)(\.\w+)?|.*\.(pdf|png|jpe?g|md))")
_MOST_FILES = 1000


def unbundled(uploads: Iterable[Upload]) -> list[Upload]:
    """A zip that is damaged or past the limits stays as it is, and reading it says so."""
    return [file for upload in uploads for file in _files_in(upload) or [upload]]


def _files_in(upload: Upload) -> list[Upload]:
    if not upload.blob.data.startswith(b"PK\x03\x04") or upload.name.lower().endswith(".evalcore"):
        return []
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.blob.data))
        members = [member for member in archive.infolist() if not member.is_dir()]
        if any(_ONE_THING.fullmatch(member.filename) for member in members):
            return []
        members = [member for member in members if member.file_size and not _CLUTTER.fullmatch(member.filename)]
        if len(members) > _MOST_FILES or sum(member.file_size for member in members) > limits.MOST_BYTES:
            return []
        # Reading stops at the size that a member claims.
        files = {member.filename: archive.open(member).read(member.file_size) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError):
        return []
    return [replace(upload, name=f"{upload.name}/{name}", blob=Blob.of(files[name])) for name in sorted(files)]
