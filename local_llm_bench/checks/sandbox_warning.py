"""What to tell a user who has allowed code, before any of it runs without a sandbox."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from local_llm_bench.base.privacy import without_identity
from local_llm_bench.checks.registry import code_checks
from local_llm_bench.records.case import Case


def code_checks_of(cases: Iterable[Case]) -> list[str]:
    expects = (e for case in cases for e in (case.expect, *(part.expect for part in case.parts)))
    return sorted({name for expect in expects for name in code_checks(expect)})


def sandbox_warnings(checks: Collection[str]) -> list[str]:
    warnings = []
    if "python" in checks:
        from local_llm_bench.checks.python.launch import best_sandbox

        if why := best_sandbox().why_none:
            warnings.append(
                f"There is no sandbox here ({without_identity(why)}). With --allow-code, a model's "
                "Python runs with your rights: it can read, change or delete your files, and use "
                "the network."
            )
    if "app" in checks:
        from local_llm_bench.checks.app.chrome import is_root

        if is_root():
            warnings.append(
                "The browser has no sandbox when it runs as root. With --allow-code, a model's "
                "page is opened in it all the same."
            )
    return warnings
