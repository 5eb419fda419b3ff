"""From a file's bytes to UTF-8 with plain line ends."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import zlib

from evalcore.phrases import quoted
from evalcore.reading import limits
from evalcore.study.notes import InputError, Note

ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "windows-1252", "windows-1250", "windows-1251"),
    *("windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257", "iso-8859-1", "iso-8859-2"),
    *("iso-8859-15", "koi8-r", "mac-roman", "cp850", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
"""The encodings that the Data page offers, and that detection chooses among; the likelier come first."""

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PAR1\x15": "a Parquet file",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\xfd7zXZ": "an xz archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"{\\rtf": "a rich-text document",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}
_STEP = 4 * limits.MEGABYTE
# What Western text does not look like: runs of accented letters, symbols inside words, a capital after a small letter.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\W\d_][ƒ†‡ˆ‰‹›˜¡-©«-¬¯-³¶¸¹»-¿×÷][^\W\d_]|[a-z][ŠŒŽŸÀ-ÖØ-Þ]|[¡-¿]{3}|[£¥³¹][a-z]|[‚ƒ][^ -~]"
)


def unpacked(name: str, data: bytes) -> bytes:
    """The content of a gzip file; any other file as it is."""
    limits.check_size(name, len(data))
    if not data.startswith(b"\x1f\x8b"):
        return data
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            while piece := packed.read(_STEP):
                limits.check_size(name, content.tell() + len(piece), unpacked=True)
                content.write(piece)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{quoted(name)} is a damaged or incomplete gzip file. Compress it again.") from None
    return content.getvalue()


def as_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str, list[Note]]:
    """The text in UTF-8 with LF line ends, the encoding that it had, and a note if that is a guess."""
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{quoted(name)} is {what}, which cannot be read. Save the labels as CSV or .xlsx.")
    notes = []
    if encoding is None and (encoding := _unicode_encoding(data)) is None:
        _check_text(name, data)
        encoding = _legacy_encoding(data)
        text = f"{quoted(name)} is not UTF-8 and was read as {encoding}. If its letters look wrong, choose the "
        level = Note.info if encoding == "windows-1252" else Note.warning
        notes.append(level(text + "encoding on the Data page, or save the file as UTF-8."))
    if encoding != "utf-8" or not _is_utf8(data):
        data = _transcoded(name, data, encoding)
    data = data.removeprefix(codecs.BOM_UTF8)
    if data.endswith((b"\x1a", b"\0")):
        data = data.rstrip(b"\x1a\0")
    _check_text(name, data)
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if fenced := re.match(rb"\s*```\w*\n", data):  # Pasted from a chat.
        data = b"\n" * fenced[0].count(b"\n") + data[fenced.end() :].rstrip().removesuffix(b"```")
    return data, encoding, notes


def _check_text(name: str, data: bytes) -> None:
    if (at := data.find(b"\0")) >= 0:
        raise InputError(
            f"{quoted(name)} is not a text file, or is damaged: line {line_at(data, at):,} holds a zero byte. "
            "Save the labels again as CSV or .xlsx."
        )


def line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(1, min(len(data), 4096) // 20) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8" if data.startswith(codecs.BOM_UTF8) or _is_utf8(data) else None


def _is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _STEP):
            decoder.decode(data[start : start + _STEP], final=start + _STEP >= len(data))
    except UnicodeDecodeError:
        return False
    return True


def _legacy_encoding(data: bytes) -> str:
    """Windows-1252 if the text is plausible in it, and only then detection, which errs on short files."""
    start = data.rfind(b"\n", 0, next(re.finditer(rb"[\x80-\xff]", data)).start()) + 1
    lines = [line for line in dict.fromkeys(data[start : start + _STEP].splitlines()) if not line.isascii()]
    sample = b"\n".join(lines[:2000])
    as_utf8 = sample.decode(errors="replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) > 2 * broken:
        return "utf-8"  # Mostly UTF-8: decoding will name the line that is not.
    scores = {encoding: _oddities(sample, encoding) for encoding in ("windows-1252", "mac-roman")}
    if scores["windows-1252"] < 0.05:
        return "windows-1252"
    if scores["mac-roman"] == 0 and not re.search(rb"[\x80-\xff]{3}|[a-z][\xa0-\xff][a-z]", sample):
        return "mac-roman"
    from charset_normalizer import from_bytes

    legacy = {codecs.lookup(encoding).name: encoding for encoding in ENCODINGS if not encoding.startswith("utf")}
    words = b" ".join(word for word in re.split(rb"[\s,;]+", sample) if not word.isascii())
    best = from_bytes(words[:100_000], cp_isolation=list(legacy)).best()
    if best is not None:
        return legacy.get(codecs.lookup(best.encoding).name, best.encoding)
    return "windows-1252" if scores["windows-1252"] <= 1 else "iso-8859-1"


def _oddities(sample: bytes, encoding: str) -> float:
    """The share of the words with special letters that do not look Western; 2 if the bytes do not decode."""
    try:
        words = [word for word in re.split(r"[ \t\n,;]+", sample[:200_000].decode(encoding)) if not word.isascii()]
    except UnicodeDecodeError:
        return 2
    return sum(bool(_NOT_WESTERN.search(word)) for word in words) / max(len(words), 1)


def _transcoded(name: str, data: bytes, encoding: str) -> bytes:
    content = io.BytesIO()
    try:
        decoder = codecs.getincrementaldecoder(encoding)()
        for start in range(0, len(data), _STEP):
            content.write(decoder.decode(data[start : start + _STEP], final=start + _STEP >= len(data)).encode())
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not an encoding. Choose another for {quoted(name)}.") from None
    except UnicodeError as error:
        before = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        line = content.getvalue().count(b"\n") + before + 1
        raise InputError(
            f"Line {line:,} of {quoted(name)} is not valid {encoding}: the file is damaged, or mixes encodings. "
            "Save it again as UTF-8, or choose its encoding on the Data page."
        ) from None
    return content.getvalue()
