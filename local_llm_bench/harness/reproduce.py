"""The command that asks for a result again."""

from __future__ import annotations

import shlex
from pathlib import Path

from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.paths import command
from local_llm_bench.harness.plan import HarnessModes, HarnessRequest
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Seat
from local_llm_bench.view.writers.terminal import plain


def reproducing_command(result: Result, request: HarnessRequest, modes: HarnessModes) -> str:
    apart = modes.mode.sits_apart
    # A mode that the user named may have overridden the suite's own, so it is always repeated.
    names_mode = result.mode != modes.solo.name or (request.mode and not result.protocol)
    flags: dict[str, object] = {
        "mode": names_mode and modes.mode.typed_name,
        "chain": ",".join(_pick(seat) for seat in result.chain if not apart(seat)),
        "moderator": "".join(_pick(seat) for seat in result.chain if apart(seat)),
        "rule": result.rule,
        "max_tokens": result.max_tokens,
        "think": result.think,
        "seed": result.seed,
        "only": ",".join(request.only),
        "limit": request.limit,
        "repeats": result.repeats > 1 and result.repeats,
        "order": result.order != "model" and result.order,
        "cold": result.cold,
        "equal_cost": result.equal_cost,
        "parallel": result.parallel > 1 and result.parallel,
        "judge": result.judge and result.judge.model,
        "judge_by": result.judge_by != "rubric" and result.judge_by,
        "allow_code": modes.consent.allow_code,
        **_server_flags(result),
    }
    given = {name: value for name, value in flags.items() if value} | result.settings
    if result.protocol:
        sizes = ",".join(map(str, result.protocol.prompt_tokens))
        given |= vars(result.protocol) | {"prompt_tokens": sizes}
    words = [word for name, value in given.items() for word in _words(name, value)]
    return f"{command('harness')} {_joined([result.suite.source or 'SUITE', *words])}"


def resuming_command(result: Result, modes: HarnessModes, path: Path) -> str:
    flags = {"resume": path, "allow_code": modes.consent.allow_code, **_server_flags(result)}
    words = [word for name, value in flags.items() for word in _words(name, value or None)]
    return f"{command('harness')} {_joined(words)}"


def _joined(words: list[str]) -> str:
    """What a terminal or a report would strip from a word is spelled out, as $'\\x1b'."""

    def quoted(word: str) -> str:
        if plain(word) == word:
            return shlex.quote(word)
        data = word.encode(errors="replace")
        spelled = (chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\x{b:02x}" for b in data)
        return f"$'{''.join(spelled)}'"

    return " ".join(map(quoted, words))


def _pick(seat: Seat) -> str:
    if seat.default_temperature:
        return f"{seat.model}@default"
    return f"{seat.model}@{seat.temperature or 0:g}" if seat.temperature else seat.model


def _server_flags(result: Result) -> dict[str, object]:
    urls = {name: s.url for name, s in result.setup.servers.items()} if result.setup else {}
    main = urls.pop("", None)
    return {
        "host": main != parse_address(None).url and main,
        "server": [f"{name}={url}" for name, url in urls.items()],
    }


def _words(name: str, value: object) -> list[str]:
    flag = f"--{name.replace('_', '-')}"
    if isinstance(value, list):
        items = (":".join(item) if isinstance(item, list) else item for item in value)
        return [word for item in items for word in _words(name, item)]
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
