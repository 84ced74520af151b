"""The suites that the page offers: those shipped, and the user's own, kept with their runs."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.base.options import check_options
from local_llm_bench.base.paths import SUITES
from local_llm_bench.base.text_encoding import read_bytes
from local_llm_bench.checks.sandbox_warning import sandbox_warnings
from local_llm_bench.harness.keys import key_text
from local_llm_bench.harness.options import HarnessOptions
from local_llm_bench.harness.plan import HarnessRequest
from local_llm_bench.records.case import Case
from local_llm_bench.suites import load_suite, own_suite, parse_suite, uploads
from local_llm_bench.suites.added_files import AddedFiles
from local_llm_bench.suites.uploads import ENDINGS, OWN_CASES, SavedChoices
from local_llm_bench.web.http import Request, Response, Route, json_response
from local_llm_bench.web.suite_entry import Entry, check_of, describe, describe_upload

MAX_UPLOAD = 32 << 20
OWN = "own/"  # before the id of a suite that is kept with the user's runs


@dataclass
class NewCase:
    prompt: str
    expected: str
    rule: str = ""


@dataclass
class EditedCase:
    prompt: str
    expected: Optional[str] = None  # None keeps its checks
    rule: str = ""


@dataclass
class OlderCopy:
    replaced: str


class SuiteRoutes:
    """The page names a suite by its id in this list, never by a path."""

    def __init__(self, runs: Path, allow_code: bool = False) -> None:
        self._allow_code = allow_code
        self._folder = runs / "suites"
        self._mine = self._folder / OWN_CASES
        self._entries: dict[str, tuple[object, Entry]] = {}  # a cache: (stamp, entry) by id

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/api/suites", self._list),
            Route("POST", "/api/suites", self._upload, MAX_UPLOAD),
            Route("POST", "/api/suites/restore", self._restore),
            Route("POST", "/api/suites/*/delete", self._delete),
            Route("POST", "/api/suites/*/choices", self._choose),
            Route("POST", "/api/suites/*/files", self._add_file, MAX_UPLOAD),
            Route("GET", "/api/suites/mine/cases", self._cases),
            Route("POST", "/api/suites/mine/cases", self._add_case),
            Route("POST", "/api/suites/mine/cases/*", self._edit_case),
            Route("POST", "/api/suites/mine/cases/*/remove", self._remove_case),
        ]

    def fill_in(self, wanted: HarnessRequest) -> None:
        """Replace the suite's id with its source, and fill in the choices remembered for it."""
        if wanted.suite.startswith(OWN):
            path = self._path(wanted.suite)
            kept, wanted.suite = uploads.choices_for(path), str(path)
            if wanted.sheet in (None, kept.sheet):  # another sheet has other columns
                wanted.template = kept.template if wanted.template is None else wanted.template
                wanted.expected, wanted.sheet = wanted.expected or list(kept.expected), kept.sheet
        else:
            self._path(wanted.suite)

    def _files(self) -> dict[str, Path]:
        shipped = {path.stem: path for path in sorted(SUITES.glob("*.json"))}
        return shipped | {OWN + path.name: path for path in uploads.uploaded(self._folder)}

    def _path(self, suite_id: str) -> Path:
        path = self._files().get(suite_id)
        if path is None:
            raise NotFoundError(f"There is no suite {suite_id[:80]!r}.")
        return path

    def _own_path(self, suite_id: str) -> Path:
        path = self._path(suite_id)
        if not suite_id.startswith(OWN):
            raise InputError("A shipped suite can't be changed. Upload a copy.")
        return path

    def _list(self, request: Request) -> Response:
        return json_response({"suites": [self._entry(*item) for item in self._files().items()]})

    def _entry(self, suite_id: str, path: Path) -> Entry:
        try:
            choices, added = uploads.choices_for(path), AddedFiles(path).folder
            stamp = (choices, _stamp(path), sorted(map(_stamp, added.glob("[!.]*"))))
            made_from, entry = self._entries.get(suite_id, (None, {}))
            if made_from != stamp:
                if suite_id.startswith(OWN):
                    entry = describe_upload(path, read_bytes(path), choices)
                else:
                    entry = describe(load_suite(suite_id))
                if self._allow_code and (found := sandbox_warnings(entry.get("code_checks", ()))):
                    entry["warnings"] = [*found, *entry["warnings"]]
                self._entries[suite_id] = stamp, entry
        except InputError as error:
            entry = {"name": path.name, "error": str(error)}
        return {"id": suite_id, **entry}

    def _upload(self, request: Request) -> Response:
        name, data = uploads.file_name(request.query.get("name", "")), request.body
        path = uploads.place_for(self._folder, name, data, bool(request.count("replace", 0, 1)))
        if not request.count("unfinished", 0, 1):
            parse_suite(data, name, None)
        else:
            entry = describe_upload(path, data, uploads.choices_for(path))
            if "error" in entry and not any(map(entry.get, ("columns", "sheets", "missing"))):
                raise InputError(entry["error"])
        if not name.lower().endswith(ENDINGS):
            raise InputError(f"Give {name} one of these endings: {', '.join(ENDINGS)}.")
        return self._written(path, uploads.replace_suite(path, data))

    def _delete(self, request: Request, suite_id: str) -> Response:
        return json_response({"replaced": uploads.replace_suite(self._own_path(suite_id), None)})

    def _restore(self, request: Request) -> Response:
        return self._written(*uploads.restore(self._folder, request.json(OlderCopy).replaced))

    def _written(self, path: Path, replaced: str | None) -> Response:
        return json_response(self._entry(OWN + path.name, path) | {"replaced": replaced})

    def _choose(self, request: Request, suite_id: str) -> Response:
        """Choices that the sheet refuses are kept too, as the user may not have finished."""
        path, choices = self._own_path(suite_id), request.json(SavedChoices)
        check_options(HarnessOptions(**vars(choices)))
        uploads.remember_choices(path, choices)
        return json_response(self._entry(suite_id, path))

    def _add_file(self, request: Request, suite_id: str) -> Response:
        AddedFiles(self._own_path(suite_id)).add(request.query.get("name", ""), request.body)
        return json_response({})

    def _cases(self, request: Request) -> Response:
        cases = own_suite.cases_in(self._mine)
        return json_response({"cases": [_as_typed(case) for case in cases]})

    def _add_case(self, request: Request) -> Response:
        new = request.json(NewCase)
        case = own_suite.add_case(self._mine, new.prompt, new.expected, new.rule)
        return _saved_case(case, new.expected)

    def _edit_case(self, request: Request, case_id: str) -> Response:
        new = request.json(EditedCase)
        case = own_suite.edit_case(self._mine, case_id, new.prompt, new.expected, new.rule)
        return _saved_case(case, new.expected)

    def _remove_case(self, request: Request, case_id: str) -> Response:
        return json_response({"replaced": own_suite.remove_case(self._mine, case_id)})


def _stamp(path: Path) -> tuple[str, int, int, int]:
    """Identifies a file's version. The mtime alone may not change on a quick second write."""
    status = path.stat()
    return path.name, status.st_mtime_ns, status.st_size, status.st_ino


def _as_typed(case: Case) -> dict[str, str]:
    typed = {"prompt": case.prompt, "expected": key_text(case), "rule": case.rule}
    return {"id": case.id, **typed, "check": check_of(case)}


def _saved_case(case: Case, expected: str | None) -> Response:
    warnings = own_suite.warnings_about(expected, case.prompt) if expected else []
    return json_response(
        {"suite": OWN + OWN_CASES, "case": case, "check": check_of(case), "warnings": warnings}
    )
