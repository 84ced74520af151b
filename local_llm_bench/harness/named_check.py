"""The file that --check names, and which results it may grade.

A result says which check graded it, but that never loads one: only the command line does.
"""

from __future__ import annotations

import os
from pathlib import Path

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.privacy import with_identity
from local_llm_bench.checks.user_check import UserCheck
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import CheckFile


class NamedCheck:
    def __init__(self, typed: str, sha256: str | None = None) -> None:
        self.path = Path(os.path.abspath(with_identity(typed)))
        self._sha256 = (sha256 or "").lower()
        self._latest: UserCheck | None = None

    def current(self) -> UserCheck:
        """The file as it is now, so that a server need not be started again after an edit."""
        try:
            check = UserCheck(self.path, self.path.read_bytes())
        except OSError as error:
            raise InputError(f"--check cannot read {self.path}: {error.strerror}.") from None
        if not check.file.hash.startswith(self._sha256):
            raise InputError(
                f"{self.path.name} has changed: its SHA-256 starts with {check.file.hash[:12]}. "
                "Leave --check-sha256 out to use it as it is now."
            )
        if self._latest is None or self._latest.file != check.file:
            check.load()
            self._latest = check
        return self._latest


def check_to_resume(result: Result, named: NamedCheck | None) -> UserCheck | None:
    """The check to resume with. It must be the same, so that a result never mixes two checks."""
    if result.check is None:
        return None
    check = _required(result.check, named)
    if check.file.hash != result.check.hash:
        raise InputError(
            f"This result was graded by {result.check}, and the check has changed: it is now "
            f"{check.file}. Rescore it with the new one (--rescore), and resume that revision."
        )
    return check


def check_to_rescore(result: Result, named: NamedCheck | None, asked: bool) -> UserCheck | None:
    """The check to rescore with. Unless `asked`, it only replaces an older version of itself."""
    if result.check is None:
        return named.current() if named and asked else None
    check = _required(result.check, named)
    if not asked and check.file.path != result.check.path and check.file.hash != result.check.hash:
        raise _missing(result.check)
    return check


def _required(recorded: CheckFile, named: NamedCheck | None) -> UserCheck:
    if named is None:
        raise _missing(recorded)
    return named.current()


def _missing(recorded: CheckFile) -> InputError:
    return InputError(
        f"This result was graded by {recorded}, which runs only when it is named on the command "
        f"line. If you trust that file, start again with --check {recorded.path}. "
        "No grade was changed."
    )
