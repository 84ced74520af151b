"""The suites that the page offers: those shipped, and the user's own, kept with their runs."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.base.files import write_atomic
from local_llm_bench.base.paths import SUITES
from local_llm_bench.base.wording import excerpt, expectation
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.suites import add_case, load_suite, parse_suite
from local_llm_bench.web.http import Request, Response, Route, json_response

MAX_UPLOAD = 32 << 20
OWN = "own/"  # before the id of a suite that is kept with the user's runs
ENDINGS = (".json", ".jsonl", ".csv", ".tsv", ".gz")
OWN_CASES = "mine.json"
PREVIEWED = 20  # cases
LONGEST_NAME = 60  # characters of up to 4 bytes, where a file's name may have 255


@dataclass
class NewCase:
    prompt: str
    expected: str
    rule: str = ""


class SuiteRoutes:
    """The page names a suite by its id in this list, never by a path."""

    def __init__(self, runs: Path) -> None:
        self._folder = runs / "suites"
        self._entries: dict[tuple[Path, int], dict[str, object]] = {}

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/api/suites", self._list),
            Route("POST", "/api/suites", self._upload, MAX_UPLOAD),
            Route("POST", "/api/suites/mine/cases", self._add_case),
        ]

    def source(self, suite_id: str) -> str:
        """What `load_suite` takes for this id."""
        path = self._files().get(suite_id)
        if path is None:
            raise NotFoundError(f"There is no suite {suite_id[:80]!r}.")
        return str(path) if suite_id.startswith(OWN) else suite_id

    def _files(self) -> dict[str, Path]:
        shipped = {path.stem: path for path in sorted(SUITES.glob("*.json"))}
        own = (path for path in sorted(self._folder.glob("[!.]*")) if path.is_file())
        return shipped | {OWN + path.name: path for path in own if path.suffix.lower() in ENDINGS}

    def _list(self, request: Request) -> Response:
        entries = {}
        for suite_id, path in self._files().items():
            key = (path, path.stat().st_mtime_ns)
            entries[key] = self._entries.get(key) or self._entry(suite_id, path)
        self._entries = entries
        return json_response({"suites": list(entries.values())})

    def _entry(self, suite_id: str, path: Path) -> dict[str, object]:
        try:
            return _describe_suite(suite_id, load_suite(self.source(suite_id)))
        except InputError as error:
            return {"id": suite_id, "name": path.name, "error": str(error)}

    def _upload(self, request: Request) -> Response:
        """A file of the same name and other content is kept, since results may refer to it."""
        given = request.query.get("name", "").replace("\\", "/").rpartition("/")[2]
        name = re.sub(r"[^\w .()+-]", "_", given)[-LONGEST_NAME:].lstrip(". ") or "suite.json"
        suite = parse_suite(request.body, name, None)
        if not name.lower().endswith(ENDINGS):
            raise InputError(f"Give {name} one of these endings: {', '.join(ENDINGS)}.")
        path, (stem, dot, ending), copy = self._folder / name, name.partition("."), 1
        while path.name == OWN_CASES or (path.exists() and path.read_bytes() != request.body):
            copy += 1
            path = self._folder / f"{stem} ({copy}){dot}{ending}"
        write_atomic(path, request.body)
        return json_response(_describe_suite(OWN + path.name, suite))

    def _add_case(self, request: Request) -> Response:
        new = request.json(NewCase)
        case = add_case(self._folder / OWN_CASES, new.prompt, new.expected, new.rule)
        return json_response({"suite": OWN + OWN_CASES, "case": case, "check": _check_of(case)})


def _describe_suite(suite_id: str, suite: Suite) -> dict[str, object]:
    return {
        "id": suite_id,
        "name": suite.name,
        "about": suite.about,
        "cases": len(suite.cases),
        "mode": suite.mode,
        "photos": any(case.images for case in suite.cases),
        "warnings": suite.warnings,
        "checks": dict(Counter(check for case in suite.cases for check in case.expect)),
        "preview": [_previewed(case) for case in suite.cases[:PREVIEWED]],
    }


def _previewed(case: Case) -> dict[str, str]:
    return {"id": excerpt(case.id), "prompt": excerpt(case.prompt), "check": _check_of(case)}


def _check_of(case: Case) -> str:
    checks = {**case.expect, **{part.name: part.expect for part in case.parts}}
    return excerpt(", ".join(expectation(name, value) for name, value in checks.items()))
