"""A suite's attachments and images, which come from its own folder and nowhere else."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path, PureWindowsPath

from local_llm_bench import paths
from local_llm_bench.errors import InputError
from local_llm_bench.scoring.case import Attachment
from local_llm_bench.scoring.suites.decoding import decode_text, read_bytes
from local_llm_bench.scoring.suites.fields import located, quoted

_IMAGE_STARTS = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")


class Folder:
    """Reads each file once, however many cases name it."""

    def __init__(self, root: Path | None, warnings: list[str]) -> None:
        self._root = root and Path(os.path.realpath(root))
        self._warnings = warnings
        self._attachments: dict[str, Attachment] = {}
        self.image_files: dict[str, Path] = {}
        self.image_digests: dict[str, str] = {}

    def attachment(self, name: str) -> Attachment:
        if name not in self._attachments:
            notes: list[str] = []
            try:
                text = decode_text(read_bytes(self._readme(name) or self._inside(name)), notes)
                if not text.strip():
                    raise InputError("it is empty.")
            except InputError as error:
                raise located(f"attachment {quoted(name)}", error) from None
            self._warnings += [f"{name}: {note}" for note in notes]
            self._attachments[name] = Attachment(name, text)
        return self._attachments[name]

    def image(self, name: str) -> str:
        if name not in self.image_files:
            try:
                path = self._inside(name)
                data = read_bytes(path)
                if not data.startswith(_IMAGE_STARTS) and data[8:12] != b"WEBP":
                    raise InputError("it is not a PNG, JPEG, GIF or WebP image.")
            except InputError as error:
                raise located(f"image {quoted(name)}", error) from None
            self.image_files[name] = path
            self.image_digests[name] = hashlib.sha256(data).hexdigest()
        return name

    def _readme(self, name: str) -> Path | None:
        shipped = self._root == paths.SUITES.resolve()
        return paths.APP / name if shipped and name == "README.md" else None

    def _inside(self, name: str) -> Path:
        if self._root is None:
            raise InputError("an upload has no folder to take it from. Run the suite by its path.")
        written = PureWindowsPath(name)  # reads both kinds of slash
        if not written.anchor and ".." not in written.parts and "\0" not in name:
            path = Path(os.path.realpath(self._root.joinpath(*written.parts)))
            if path.is_relative_to(self._root):
                return path
        raise InputError("it is outside the suite's folder. Copy it in, and name it from there.")
