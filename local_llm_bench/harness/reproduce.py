"""The command that asks for a result again."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path
from typing import Any

from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.options import declared, flag_of, given_options
from local_llm_bench.base.paths import command
from local_llm_bench.engine.seats import typed
from local_llm_bench.harness.options import CREDITS
from local_llm_bench.harness.plan import HarnessModes, HarnessRequest
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import CheckFile
from local_llm_bench.view.writers.terminal import plain


def reproducing_command(result: Result, request: HarnessRequest, modes: HarnessModes) -> str:
    apart = modes.mode.sits_apart
    # A mode that the user named may have overridden the suite's own, so it is always repeated.
    names_mode = result.mode != modes.solo.name or (request.mode and not result.protocol)
    flags: dict[str, object] = {
        "mode": names_mode and modes.mode.typed_name,
        "chain": result.options.get("chain")
        or ",".join(typed(s) for s in result.chain if not apart(s)),
        "variant": [variant.typed() for variant in request.variant],
        "moderator": "".join(typed(seat) for seat in result.chain if apart(seat)),
    }
    given = {name: value for name, value in flags.items() if value} | _options(request)
    given |= {"allow_code": modes.consent.allow_code, **_server_flags(result), **result.settings}
    if result.protocol:
        given |= _options(result.protocol, vars(result.protocol))
    words = [word for name, value in given.items() for word in _words(name, value)]
    words += _check_words(result.check)
    return f"{command('harness')} {_joined([result.suite.source or 'SUITE', *words])}"


def _options(holder: Any, values: dict[str, Any] | None = None) -> dict[str, object]:
    """As they are typed: those that were given, unless `values` names others."""
    values = given_options(holder) if values is None else values
    return {
        s.name: ",".join(map(str, value)) if s.kind in ("names", "numbers") else value
        for s in declared(holder.__class__)
        if (value := values.get(s.name)) is not None and s.name not in CREDITS
    }


def resuming_command(result: Result, modes: HarnessModes, path: Path) -> str:
    return _command_on(result, resume=path, allow_code=modes.consent.allow_code)


def picking_command(result: Result, path: Path, runs: str | None) -> str:
    """Votes are kept in the runs folder, so that is repeated too."""
    return _command_on(result, pick=path, runs=runs)


def _command_on(result: Result, **flags: object) -> str:
    flags |= _server_flags(result)
    words = [word for name, value in flags.items() for word in _words(name, value or None)]
    words += _words("check", result.check and result.check.path)
    return f"{command('harness')} {_joined(words)}"


def with_check(saved: str, before: CheckFile | None, now: CheckFile) -> str:
    """A saved command, with one check in the place of another."""
    rest = saved.replace(f" {_joined(_check_words(before))}", "") if before else saved
    return rest and f"{rest} {_joined(_check_words(now))}"


def _check_words(check: CheckFile | None) -> list[str]:
    return ["--check", check.path, "--check-sha256", check.hash[:12]] if check else []


def _joined(words: list[str]) -> str:
    return " ".join(map(_for_cmd if sys.platform == "win32" else _for_sh, words))


def _for_sh(word: str) -> str:
    """What a terminal or a report would strip from a word is spelled out, as $'\\x1b'."""
    if plain(word) == word:
        return shlex.quote(word)
    data = word.encode(errors="replace")
    spelled = (chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\x{b:02x}" for b in data)
    return f"$'{''.join(spelled)}'"


def _for_cmd(word: str) -> str:
    """cmd.exe acts on %NAME% and a line's end even inside quotes, so the quotes break there."""
    if re.fullmatch(r"[\w+=:,./\\-]+", word):
        return word
    if plain(word) != word:  # cmd.exe cannot spell these, so they are only shown
        word = _for_sh(word)
    doubled = re.sub(r'(\\+)(?=["%\n]|\Z)', r"\1\1", word).replace('"', '""')
    escaped = {"%": "%", "\n": "^\n\n"}
    parts = re.split(r"([%\n])", doubled)
    return "".join(escaped.get(part) or (part and f'"{part}"') for part in parts) or '""'


def _server_flags(result: Result) -> dict[str, object]:
    urls = {name: s.url for name, s in result.setup.servers.items()} if result.setup else {}
    main = urls.pop("", None)
    return {
        "host": main != parse_address(None).url and main,
        "server": [f"{name}={url}" for name, url in urls.items()],
    }


def _words(name: str, value: object) -> list[str]:
    flag = flag_of(name)
    if isinstance(value, list):
        items = (":".join(item) if isinstance(item, list) else item for item in value)
        return [word for item in items for word in _words(name, item)]
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
