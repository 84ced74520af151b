"""A result as JUnit XML, for CI: a test suite for each setup, and one for the baseline."""

from __future__ import annotations

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from local_llm_bench.harness.result import Result

_ROOT = "testsuites"
_ELEMENTS = {"fail": "failure", "cut": "failure", "unscored": "error", "ungraded": "skipped"}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def is_junit(beginning: str) -> bool:
    return f"<{_ROOT}" in beginning


def junit_xml(result: Result) -> str:
    root = Element(_ROOT, name=result.suite.name)
    suites = {row.name: SubElement(root, "testsuite", name=row.name) for row in result.setups}
    unasked = result.unasked()
    for number, score in enumerate([*result.scores, *unasked]):
        name = f"{score.case} (repeat {score.repeat + 1})" if result.repeats > 1 else score.case
        test = SubElement(suites[score.setup], "testcase", name=name, classname=score.setup)
        if score.seconds is not None:
            test.set("time", f"{score.seconds:.3f}")
        if number >= len(result.scores):
            SubElement(test, "skipped", message="It was not asked.")
        elif tag := _ELEMENTS.get(score.outcome):
            SubElement(test, tag, type=score.outcome, message=score.reason).text = score.answer
    if result.baseline:
        gate = SubElement(root, "testsuite", name="baseline")
        for line in result.baseline.rows:
            test = SubElement(gate, "testcase", name=line.setup, classname="baseline")
            if line.is_worse or not line.cases:
                SubElement(test, "failure" if line.cases else "error", message=line.text)
            else:
                SubElement(test, "system-out").text = line.text
    for group in (root, *root):
        group.set("tests", str(len(group.findall(".//testcase"))))
        for count, tag in _COUNTS.items():
            group.set(count, str(len(group.findall(f".//{tag}"))))
    text = ElementTree.tostring(root, encoding="unicode")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_IN_XML.sub("\ufffd", text) + "\n"
