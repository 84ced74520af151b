"""Photos, kept once each under a name made from their content."""

from __future__ import annotations

import hashlib
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.base.files import write_atomic
from local_llm_bench.record import Photo

MAX_PHOTO = 20 << 20
MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg", "webp": "image/webp"}
_ID = re.compile(r"[0-9a-f]{32}\.(png|jpg|webp)")
_JPEG_MARKER = re.compile(rb"(\xff[\xc0-\xcf\xda-\xfe])(..)", re.S)
_MOST_PARTS = 200_000  # far more than a real photo has; it bounds the time on one that is not
_STARTS = {"png": rb"\x89PNG\r\n\x1a\n", "jpg": rb"\xff\xd8\xff", "webp": rb"RIFF....WEBP"}
_REFUSED = {
    "an AVIF image": rb"....ftyp(?:avi[fs]|mif1.{4,20}avif)",
    "a HEIC image": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
    "a GIF image": rb"GIF8[79]a",
    "a TIFF image": rb"II[*+]\0|MM\0[*+]",
    "a BMP image": rb"BM....\0\0\0\0",
    "a PDF document": rb"%PDF-",
    "an SVG drawing": rb"(?:\xef\xbb\xbf)?\s*(?:<(?:\?xml|!--|!DOCTYPE svg).*)?<svg\b",
}


class PhotoStore:
    """Photos stay in memory until `save`, so a run that is not saved leaves none behind."""

    def __init__(self, runs: Path) -> None:
        self._folder = runs / "images"
        self._unsaved: dict[str, bytes] = {}

    def add(self, data: bytes, name: str) -> Photo:
        ending = checked_ending(data, name)
        photo = Photo(f"{hashlib.sha256(data).hexdigest()[:32]}.{ending}", name)
        self._unsaved[photo.id] = data
        return photo

    def add_file(self, path: Path) -> Photo:
        try:
            with path.open("rb") as file:
                return self.add(file.read(MAX_PHOTO + 1), path.name)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    def read(self, photo_id: str) -> bytes:
        if data := self._unsaved.get(photo_id):
            return data
        try:
            if _ID.fullmatch(photo_id):
                return (self._folder / photo_id).read_bytes()
        except OSError:
            pass
        raise NotFoundError(f"The photo {photo_id} is not in the runs folder. Add it again.")

    def save(self) -> None:
        for photo_id, data in list(self._unsaved.items()):
            if not (self._folder / photo_id).exists():
                write_atomic(self._folder / photo_id, data)
            self._unsaved.pop(photo_id, None)  # another tab's upload may have saved it too

    def warnings(self, photo: Photo) -> list[str]:
        """What the user should know before a model sees this photo as it is."""
        if _orientation(self.read(photo.id), photo.id) not in range(2, 9):
            return []
        return [
            f"{photo.name} is stored turned or mirrored, with an EXIF tag that a model may ignore. "
            "Save an upright copy, or add it on the page, which turns it."
        ]


def media_type(photo_id: str) -> str:
    return MEDIA_TYPES[photo_id.rpartition(".")[2]]


def checked_ending(data: bytes, name: str) -> str:
    """The file ending that suits a photo. What a model cannot be shown is refused."""
    if len(data) > MAX_PHOTO:
        raise InputError(f"{name} is larger than {MAX_PHOTO >> 20} MB. Scale it down.")
    if not data:
        raise InputError(f"{name} is empty. Copy or export it again.")
    if ending := _recognised(_STARTS, data):
        if not _is_whole(data, ending):
            raise InputError(f"{name} is cut short or damaged. Copy or export it again.")
        return ending
    if refused := _recognised(_REFUSED, data):
        raise InputError(f"{name} is {refused}, which cannot be used. Convert it to PNG or JPEG.")
    raise InputError(f"{name} is not a PNG, JPEG or WebP image. Convert it to one of those.")


def _recognised(starts: dict[str, bytes], data: bytes) -> str | None:
    return next(
        (kind for kind, start in starts.items() if re.match(start, data[:1024], re.S)), None
    )


def _is_whole(data: bytes, ending: str) -> bool:
    """Whether the image's end is there. More may follow it, as a motion photo's video does."""
    if ending == "webp":
        return 20 < int.from_bytes(data[4:8], "little") + 8 <= len(data)
    if ending == "png":
        return any(kind == b"IEND" for kind, _, _ in _parts(data, ending))
    # A thumbnail in the metadata has an end marker of its own, so look only after the scan begins.
    scan = next((start for kind, start, _ in _parts(data, ending) if kind == b"\xff\xda"), None)
    return scan is not None and data.find(b"\xff\xd9", scan) >= 0


def _parts(data: bytes, ending: str) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk or segment's kind, and where its content starts and ends."""
    at = {"png": 8, "jpg": 2, "webp": 12}[ending]
    for _ in range(_MOST_PARTS):
        if at + 8 > len(data):
            return
        if ending == "png":
            size, kind = struct.unpack_from(">I4s", data, at)
            start, padding = at + 8, 4
        elif ending == "webp":
            kind, size = struct.unpack_from("<4sI", data, at)
            start, padding = at + 8, size % 2
        elif marker := _JPEG_MARKER.search(data, at):
            kind, size = marker[1], max(int.from_bytes(marker[2], "big") - 2, 0)
            start, padding = marker.end(), 0
        else:
            return
        at = start + size + padding
        if at <= len(data):
            yield kind, start, start + size


def _orientation(data: bytes, photo_id: str) -> int | None:
    """The EXIF orientation: 1 is upright, and 2 to 8 are turned or mirrored."""
    for kind, start, end in _parts(data, photo_id.rpartition(".")[2]):
        if kind in (b"\xff\xe1", b"eXIf", b"EXIF"):
            tiff = data[start:end].removeprefix(b"Exif\0\0")
            if order := {b"II": "<", b"MM": ">"}.get(tiff[:2]):
                return _orientation_tag(tiff, order)
    return None


def _orientation_tag(tiff: bytes, order: str) -> int | None:
    try:
        (table,) = struct.unpack_from(f"{order}I", tiff, 4)
        (count,) = struct.unpack_from(f"{order}H", tiff, table)
        tags = (struct.unpack_from(f"{order}H6xH", tiff, table + 2 + 12 * n) for n in range(count))
        return next((value for tag, value in tags if tag == 0x0112), None)
    except struct.error:
        return None
