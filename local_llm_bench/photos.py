"""Photos, kept once each under a name made from their content."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from local_llm_bench.errors import InputError, NotFoundError
from local_llm_bench.files import write_atomic
from local_llm_bench.record import Photo

MAX_PHOTO = 20 << 20
MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg", "webp": "image/webp"}
_ID = re.compile(r"[0-9a-f]{32}\.(png|jpg|webp)")


class Album:
    """Photos stay in memory until `save`, so a run that is not saved leaves none behind."""

    def __init__(self, runs: Path) -> None:
        self._folder = runs / "images"
        self._unsaved: dict[str, bytes] = {}

    def add(self, data: bytes, name: str) -> Photo:
        if len(data) > MAX_PHOTO:
            raise InputError(f"{name} is larger than {MAX_PHOTO >> 20} MB. Scale it down.")
        photo = Photo(f"{hashlib.sha256(data).hexdigest()[:32]}.{_ending(data, name)}", name)
        self._unsaved[photo.id] = data
        return photo

    def add_file(self, path: Path) -> Photo:
        try:
            with path.open("rb") as file:
                return self.add(file.read(MAX_PHOTO + 1), path.name)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    def read(self, photo_id: str) -> bytes:
        if photo_id in self._unsaved:
            return self._unsaved[photo_id]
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
            del self._unsaved[photo_id]

    def warnings(self, photo: Photo) -> list[str]:
        """What the user should know before a model sees this photo as it is."""
        return []


def media_type(photo_id: str) -> str:
    return MEDIA_TYPES[photo_id.rpartition(".")[2]]


def _ending(data: bytes, name: str) -> str:
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return "png"
    if data.startswith(b"\xff\xd8\xff"):
        return "jpg"
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return "webp"
    raise InputError(f"{name} is not a PNG, JPEG or WebP image. Convert it to one of those.")
