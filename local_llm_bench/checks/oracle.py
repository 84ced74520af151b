"""The hidden oracle: it compares the files that a model left in a folder with the right ones."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import json_values, same, tidy_number
from local_llm_bench.checks.check import Answer, brief, check, is_text
from local_llm_bench.checks.json_schema import inside, shown
from local_llm_bench.records.case import Artifact, Checked
from local_llm_bench.workspace.scratch import ToolError, plain_path
from local_llm_bench.workspace.work import FINISHED, Work

RESOLVED = "resolved"

_Group = Literal["visible checks", "oracle checks", "protected files"]
_GROUPS: tuple[_Group, ...] = ("visible checks", "oracle checks", "protected files")
_WRONG = {"csv": "wrong rows", "text": "wrong text", "copy_of": "wrong copy"}
_FAULTS_SHOWN = 4


class _Finding(NamedTuple):
    group: _Group
    failure: str  # its name, should it fail; empty when another finding names the cause
    fault: str | None  # None when it holds
    core: bool = False


def _is_oracle(files: object) -> bool:
    if not isinstance(files, dict) or not all(map(_is_file_key, files.values())):
        return False
    for path in files:
        try:
            if not path or plain_path(path) != path:
                raise ToolError(f"write {brief(path)!r} as a plain path, such as out/a.txt.")
        except ToolError as error:
            raise InputError(f"In the check oracle, {error}") from None
    if not any(key.get("core") for key in files.values()):
        raise InputError('The check oracle needs central facts. Give some file "core": true.')
    return True


def _is_file_key(key: object) -> bool:
    if not isinstance(key, dict) or len(kinds := set(key) - {"core"}) != 1:
        return False
    kind, core = kinds.pop(), key.get("core", False)
    if kind != "json":
        return kind in _WRONG and is_text(key[kind]) and isinstance(core, bool)
    if not (isinstance(key[kind], dict) and key[kind]):
        return False
    if isinstance(core, list):
        return all(isinstance(name, str) and name in key[kind] for name in core)
    return isinstance(core, bool)


@check('{PATH: {"json", "csv", "text" or "copy_of": ..., "core": true or JSON keys}}', _is_oracle)
def oracle(files: dict[str, dict[str, Any]], reply: Answer) -> Checked:
    """`extracted` is "resolved", or else the names of the failures, separated by commas."""
    work = Work.from_answer(reply.text)
    if work is None:
        return Checked("oracle", False, "no folder", "it is not the work of workspace mode")
    findings = list(_findings(files, work))
    failed = [found for found in findings if found.fault]
    core = not any(found.core for found in failed)
    metrics = {RESOLVED: float(not failed), "core": float(core)}
    for group in _GROUPS:
        held = [not found.fault for found in findings if found.group == group]
        metrics[group] = sum(held) / len(held)
    named = [found for found in failed if found.failure]
    failures = ", ".join(dict.fromkeys(found.failure.replace(",", "") for found in named))
    artifacts = [Artifact("text", path, text) for path, text in work.texts().items()]
    reason = _reason(named, core)
    return Checked("oracle", not failed, failures or RESOLVED, reason, metrics, artifacts)


def _reason(failed: list[_Finding], core: bool) -> str:
    if not failed:
        return RESOLVED
    faults = [f"{found.failure} ({found.fault})" for found in failed[:_FAULTS_SHOWN]]
    if len(failed) > _FAULTS_SHOWN:
        faults.append(f"and {len(failed) - _FAULTS_SHOWN} more")
    return f"{'core but not resolved' if core else 'core not met'}: {'; '.join(faults)}"


def _findings(files: dict[str, dict[str, Any]], work: Work) -> Iterator[_Finding]:
    """A source file is protected unless the oracle says what it should become."""
    changed = [path for path in work.changed if path not in files]
    yield _Finding("protected files", "source file changed", brief(", ".join(changed)) or None)
    yield _Finding("visible checks", "not finished", None if work.ended == FINISHED else work.ended)
    texts = dict.fromkeys(work.copies, "") | work.texts()
    for path, key in files.items():
        yield _Finding("visible checks", "missing file", None if path in texts else path)
        if "json" in key:
            yield from _json_findings(path, key, texts.get(path))
        else:
            yield _content_finding(path, key, texts.get(path), work)
    stray = [path for path in texts if path not in files and path not in changed]
    if stray:  # so that doing nothing earns no oracle check
        yield _Finding("oracle checks", "stray file", brief(", ".join(stray)))


def _content_finding(path: str, key: dict[str, Any], text: str | None, work: Work) -> _Finding:
    (kind,), core = set(key) - {"core"}, key.get("core", False)
    if text is None:
        return _Finding("oracle checks", "", "missing", core)
    if kind == "copy_of":
        fault = None if key[kind] in work.copies.get(path, ()) else f"it is not {key[kind]}"
    else:
        split = _rows if kind == "csv" else _lines
        pairs = enumerate(zip_longest(split(key[kind]), split(text)), 1)
        faults = (_is_not(f"line {n}", got, wanted) for n, (wanted, got) in pairs if got != wanted)
        fault = next(faults, None)
    return _Finding("oracle checks", _WRONG[kind], fault and f"{path}: {fault}", core)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip().splitlines()]


def _rows(text: str) -> list[Any]:
    try:
        rows = csv.reader(io.StringIO(text, newline=""))
        return [row for row in rows if "".join(row).strip()]
    except csv.Error as error:
        return [str(error)]


def _json_findings(path: str, key: dict[str, Any], text: str | None) -> Iterator[_Finding]:
    expected, core = key["json"], key.get("core", False)
    given, fault = ({}, "missing") if text is None else _json_object(text)
    fault = fault or next((f"it lacks {name}" for name in expected if name not in given), None)
    extra = (f"{shown(name)} was not asked for" for name in given if name not in expected)
    fault = fault or next(extra, None)
    failure = "" if text is None else "bad format"
    yield _Finding("visible checks", failure, fault and f"{path}: {fault}")
    for name, value in expected.items():
        central = name in core if isinstance(core, list) else core
        if name in given:
            fault = _difference(value, given[name], name)
            yield _Finding("oracle checks", f"wrong {name}", fault, central)
        else:
            yield _Finding("oracle checks", "", "missing", central)


def _json_object(text: str) -> tuple[dict[str, Any], str | None]:
    try:
        json.loads(text)  # unlike a suite's reader, this, allows no fence and no comment
        value = next(json_values(text))[1]
    except (InputError, ValueError, RecursionError):
        return {}, "it is not valid JSON"
    return (value, None) if isinstance(value, dict) else ({}, "it is not a JSON object")


def _difference(expected: Any, given: Any, where: str) -> str | None:
    if isinstance(expected, dict) and isinstance(given, dict):
        for name in {**expected, **given}:
            if name not in given or name not in expected:
                return f"{inside(where, name)} is {'extra' if name in given else 'missing'}"
            if fault := _difference(expected[name], given[name], inside(where, name)):
                return fault
        return None
    return None if same(_sorted(expected), _sorted(given)) else _is_not(where, given, expected)


def _sorted(value: Any) -> Any:
    """The order of a list never matters."""
    if isinstance(value, list):
        return sorted(map(_sorted, value), key=repr)
    if isinstance(value, dict):
        return {name: _sorted(value[name]) for name in sorted(value)}
    return tidy_number(value)


def _is_not(where: str, given: object, expected: object) -> str:
    return f"{where} is {shown(given)}, not {shown(expected)}"
