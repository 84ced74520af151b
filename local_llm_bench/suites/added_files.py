"""Photos and attachments that were uploaded for a suite. They are kept beside it, in NAME.files."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.files import allowed_name, write_atomic
from local_llm_bench.records.photos import checked_ending
from local_llm_bench.suites.keys import quoted

_PHOTO_ENDINGS = (".jpg", ".png", ".webp", ".heic")


class AddedFiles:
    """A browser sends a file's name without its folder, so a case finds it by that name alone."""

    def __init__(self, suite: Path, lists_missing: bool = False) -> None:
        """With `lists_missing`, a file that is not there yet is no error."""
        self.folder = suite.with_name(f"{suite.name}.files")
        self.lists_missing = lists_missing
        self.missing: dict[str, None] = {}  # as the suite writes them, in order
        self._named_as: dict[Path, str] = {}

    def add(self, name: str, data: bytes) -> None:
        """It takes the place of an earlier file of that name."""
        kept_as = _plain(name)
        if not kept_as:
            raise InputError("The file has no name. Give it one.")
        if kept_as.endswith(_PHOTO_ENDINGS):
            checked_ending(data, name)
        write_atomic(self.folder / kept_as, data)

    def find(self, name: str) -> Path | None:
        """`C:\\Scans\\Till 1.JPEG` is `till_1.jpg`, and so is `Till 1` if no other file is."""
        paths = self._by_name.get(_plain(name), [])
        if len(paths) != 1:
            return None
        earlier = self._named_as.setdefault(paths[0], name)
        if len({PureWindowsPath(each).parent for each in (earlier, name)}) > 1:
            raise InputError(
                f"an upload has no folders, so it can't be told from {quoted(earlier)}. "
                "Give the two files different names."
            )
        return paths[0]

    def unused(self) -> list[str]:
        """Those that `find` was never asked for."""
        return [path.name for path in self._paths if path not in self._named_as]

    @cached_property
    def _paths(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*"))

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_stem = defaultdict(list)
        for path in self._paths:
            by_stem[path.stem].append(path)
        return by_stem | {path.name: [path] for path in self._paths}


def _plain(name: str) -> str:
    """Normalise a name, so that its spellings match and every system allows it as a file name."""
    last = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1]).lower().strip(". ")
    name = re.sub(r'%20|[\s<>:"|?*\x00-\x1f]', "_", last)
    return allowed_name(re.sub(r"\.jpeg$", ".jpg", name))
