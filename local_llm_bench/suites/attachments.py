"""A suite's attachments, images and folders, which come from its own folder and nowhere else."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PureWindowsPath

from local_llm_bench.base import paths
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.text_encoding import decode_text, read_bytes
from local_llm_bench.records.case import Attachment
from local_llm_bench.records.photos import MEDIA_TYPES, checked_ending
from local_llm_bench.suites.added_files import AddedFiles
from local_llm_bench.suites.keys import located, quoted
from local_llm_bench.workspace.scratch import MOST_FILES, ToolError, check_size, plain_path

_IMAGE_SUFFIXES = (".jpeg", *(f".{ending}" for ending in MEDIA_TYPES))
_TEXT_VERSION = ".txt"  # appended to an image's name, as in scan.png.txt


class Folder:
    """Reads each file once, however many cases name it."""

    def __init__(
        self, root: Path | None, warnings: list[str], added: AddedFiles | None = None
    ) -> None:
        self._root = root and Path(os.path.realpath(root))
        self._warnings = warnings
        self._added = added
        self._attachments: dict[str, Attachment] = {}
        self.image_files: dict[str, Path] = {}
        self.image_digests: dict[str, str] = {}

    def attachment(self, name: str) -> Attachment:
        if name not in self._attachments:
            try:
                if not (path := self._readme(name) or self._find(name)):
                    return Attachment(name, "")
                text = self._text(path, name)
                if not text.strip():
                    raise InputError("it is empty.")
            except InputError as error:
                raise located(f"attachment {quoted(name)}", error) from None
            self._attachments[name] = Attachment(name, text)
        return self._attachments[name]

    def image(self, name: str) -> str:
        if name not in self.image_files:
            try:
                if not (path := self._find(name)):
                    return name
                data = read_bytes(path)
                checked_ending(data, "it")
            except InputError as error:
                raise located(f"image {quoted(name)}", error) from None
            self.image_files[name] = path
            self.image_digests[name] = hashlib.sha256(data).hexdigest()
        return name

    def tree(self, name: str) -> tuple[dict[str, str], list[str]]:
        """A folder's texts by path, and its images.

        An image's text version is stored at the image's path.
        """
        try:
            if (top := self._inside(name)) == self._root:
                raise InputError("it holds the suite, and so the answers. Use a folder inside it.")
            found = dict(islice(_walk(top), MOST_FILES + 1))
            check_size(dict.fromkeys(found, ""))
            if not found:
                raise InputError("it is empty.")
            images = [path for path in found if path.lower().endswith(_IMAGE_SUFFIXES)]
            for path in images:
                if path + _TEXT_VERSION not in found:
                    raise InputError(
                        f"{path} has no text version for models without vision. "
                        f"Write one in {path}{_TEXT_VERSION}."
                    )
                found[path] = found.pop(path + _TEXT_VERSION)
            files = {path: self._file(file, path) for path, file in found.items()}
            check_size(files)
            prefix = PureWindowsPath(name).parts
            return files, [self.image("/".join([*prefix, path])) for path in images]
        except (InputError, ToolError) as error:
            raise InputError(f"folder {quoted(name)}: {error}") from None

    def _file(self, file: Path, path: str) -> str:
        try:
            if plain_path(path) != path:
                raise InputError("its name begins or ends with a space. Rename it.")
            return self._text(file, path)
        except (InputError, ToolError) as error:
            raise InputError(f"{quoted(path)}: {error}") from None

    def _text(self, file: Path, name: str) -> str:
        notes: list[str] = []
        text = decode_text(read_bytes(file), notes)
        self._warnings += [f"{name}: {note}" for note in notes]
        return text

    def _readme(self, name: str) -> Path | None:
        shipped = self._root == paths.SUITES.resolve()
        return paths.APP / name if shipped and name == "README.md" else None

    def suite_beside(self, name: str) -> bytes:
        """A suite in this very folder, so that the names in its cases mean the same here."""
        path = self._inside(name)
        if path.parent != self._root:
            raise InputError("it is in another folder. Put the two suites side by side.")
        return read_bytes(path)

    def _find(self, name: str) -> Path | None:
        """None for a file that is only to be listed as missing."""
        if self._added and (path := self._added.find(name)):
            return path
        if not (self._added and self._added.lists_missing):
            return self._inside(name)
        with contextlib.suppress(InputError):
            if os.path.isfile(path := self._inside(name)):
                return path
        self._added.missing[name] = None
        return None

    def _inside(self, name: str) -> Path:
        if self._root is None:
            raise InputError("an upload has no folder to take it from. Run the suite by its path.")
        written = PureWindowsPath(name)  # reads both kinds of slash
        if not written.anchor and ".." not in written.parts and "\0" not in name:
            path = Path(os.path.realpath(self._root.joinpath(*written.parts)))
            if path.is_relative_to(self._root):
                return path
        raise InputError("it is outside the suite's folder. Copy it in, and name it from there.")


def _walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Hidden files, such as .DS_Store, are no part of a case."""
    try:
        for name in sorted(name for name in os.listdir(folder) if not name.startswith(".")):
            entry, path = folder / name, prefix + name
            if entry.is_symlink() or Path(os.path.realpath(entry)) != entry:  # or a junction
                raise InputError(f"{quoted(path)} is a link. Put a copy in its place.")
            yield from _walk(entry, f"{path}/") if entry.is_dir() else [(path, entry)]
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None
