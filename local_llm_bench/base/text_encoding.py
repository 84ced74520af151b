"""From a file's bytes to its text, however it was saved."""

from __future__ import annotations

import io
import json
import re
import stat
import unicodedata
from pathlib import Path

from local_llm_bench.base.errors import InputError, NotFoundError

MAX_BYTES = 64 * 2**20

_RESAVE = "Save it as UTF-8."


def read_bytes(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
            raise InputError("it is not a file.")
        with path.open("rb") as file:
            return within_limit(file.read(MAX_BYTES + 1))
    except FileNotFoundError:
        raise NotFoundError("there is no such file.") from None
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None


def within_limit(data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise InputError(
            f"it holds more than {MAX_BYTES // 2**20} MB. Split it into smaller files."
        )
    return data


def unpack(data: bytes) -> bytes:
    """Decompress gzip.

    It is detected by content, since browsers unpack a file but keep its name.
    """
    if not data.startswith(b"\x1f\x8b"):
        return within_limit(data)
    import gzip
    import zlib

    try:
        return within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1))
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or incomplete. Fetch it again.") from None


def decode_text(data: bytes, warnings: list[str]) -> str:
    """The text, with LF line ends and in Unicode's composed form (NFC)."""
    text = _decode(data, warnings).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} holds a NUL byte, so this is not plain text. {_RESAVE}")
    return unicodedata.normalize("NFC", text.lstrip("\ufeff").rstrip("\x1a"))


def _decode(data: bytes, warnings: list[str]) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
    if encoding not in ("utf-8", "utf-8-sig"):
        raise InputError(f"line {line} is not {encoding.upper()} text. {_RESAVE}")
    if encoding == "utf-8-sig" or _mostly_utf8(data):
        raise InputError(f"line {line} is not valid UTF-8, though the rest is. Retype that line.")
    text = data.decode("cp1252", "replace")
    # Western words have few accents in a row; other scripts read as Windows-1252 have little else.
    if "\ufffd" in text or re.search("[À-ÿ]{5}", text):
        raise InputError(f"line {line} is neither UTF-8 nor Windows-1252. {_RESAVE}")
    warnings.append(f"Read as Windows-1252. If accents look wrong on line {line}, save as UTF-8.")
    return text


def _mostly_utf8(data: bytes) -> bool:
    """Windows-1252 text forms a UTF-8 sequence only by rare accident, such as `ß“`."""
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return sound >= broken
