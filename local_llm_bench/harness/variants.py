"""Named system prompts and templates, each of which every seat is run with."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Optional

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.codec import decode, dumps, loads
from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.privacy import with_identity, without_identity
from local_llm_bench.base.text_encoding import decode_text, read_bytes
from local_llm_bench.engine.seats import (
    SeatRequest,
    check_takes,
    checked_options,
    checked_temperature,
)
from local_llm_bench.record import Seat
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.suites.keys import located
from local_llm_bench.suites.table.columns import OPTIONS, listed, meaning_of
from local_llm_bench.suites.table.template import Template

MOST_VARIANTS = 16
LONGEST_NAME = 40


@dataclass
class Variant:
    OTHER_KEYS: ClassVar[str] = "options"  # `rule`, and a seat's other keys

    name: str = ""
    text: str = ""  # a template if it names a column, and else a system prompt
    template: str = ""
    temperature: Any = None
    options: dict[str, Any] = field(default_factory=dict)
    file: Optional[str] = None  # where the terminal read it, for the reproducing command

    def typed(self) -> str:
        """As --variant takes it. One that was written on the page has no file."""
        keys = {"text": self.text, "template": self.template, "temperature": self.temperature}
        given = {key: value for key, value in keys.items() if value not in ("", None)}
        return f"{self.name}={self.file or dumps(given | self.options)}"


def read_variant(typed: str) -> Variant:
    """From NAME=FILE. JSON may stand in the file's place."""
    name, has_file, source = typed.partition("=")
    if not (has_file and source):
        raise InputError(
            f"Give --variant as NAME=FILE, such as short=short.txt, not {typed[:60]!r}."
        )
    what = f"The variant {name}"
    if source.startswith("{"):
        return replace(decode(Variant, loads(source.encode(), what), what), name=name)
    path = Path(os.path.expanduser(with_identity(source)))
    try:
        text = decode_text(read_bytes(path), [])
    except InputError as error:
        raise located(f"{what}, {source}", error) from None
    is_json = path.suffix.lower() == ".json"
    variant = decode(Variant, loads(text.encode(), what), what) if is_json else Variant(text=text)
    return replace(variant, name=name, file=without_identity(os.path.abspath(path)))


def with_variants(
    chain: list[Seat], variants: list[Variant], suite: Suite, catalog: Catalog
) -> list[Seat]:
    """A seat for each of the chain's with each variant, labelled `MODEL [NAME]`."""
    names = [variant.name.strip() for variant in variants]
    if len(names) > MOST_VARIANTS or len(set(names)) < len(names):
        raise InputError(f"Give at most {MOST_VARIANTS} variants, each with a name of its own.")
    if not all(0 < len(name) <= LONGEST_NAME and name.isprintable() for name in names):
        raise InputError(f"Give each variant a name of up to {LONGEST_NAME} characters.")
    columns = _columns(suite)
    answers = suite.use.expected if suite.use else []
    seats = []
    for seat in chain:
        for name, variant in zip(names, variants):
            try:
                template, rule = _template_and_rule(variant, columns, answers)
                _check_options_shown(template, columns, suite)
                varied = _varied(seat, variant, rule, catalog)
            except InputError as error:
                raise located(f"The variant {name}", error) from None
            seats.append(replace(varied, id=f"{seat.id} [{name}]", variant=name, template=template))
    return seats


def variant_warnings(chain: list[Seat], suite: Suite) -> list[str]:
    """What the model would miss, or be sent by mistake."""
    answers, warnings = suite.use.expected if suite.use else [], []
    columns = [column for column in _columns(suite) if column not in answers]
    needed = Template(suite.use.template, columns).columns if suite.use else []
    for name, seat in {seat.variant: seat for seat in chain}.items():
        shown = Template(seat.template, columns).columns
        left_out = [c for c in needed if c not in (*shown, OPTIONS)]
        if shown and "prompt" not in shown and left_out:
            warnings.append(
                f"The variant {name} leaves out {listed(left_out)}, which the suite's own prompt "
                "shows the model."
            )
        if unknown := Template(seat.options.get("rule", ""), columns).unknown:
            warnings.append(
                f"The variant {name} is sent as a system prompt, with {{{unknown[0]}}} as it "
                f"stands. A template could use {listed(columns)}."
            )
    return warnings


def _columns(suite: Suite) -> list[str]:
    return list(dict.fromkeys(["prompt", *(name for case in suite.cases for name in case.row)]))


def _check_options_shown(template: str, columns: list[str], suite: Suite) -> None:
    shown = Template(template, columns).columns
    has_options = any(c == "prompt" or meaning_of(c) in (OPTIONS, "A") for c in shown)
    wants_letter = any(case.expect.keys() & {"choice", "choices"} for case in suite.cases)
    if shown and wants_letter and OPTIONS in columns and not has_options:
        raise InputError("its template leaves the options out. Put {options} in it.")


def prompt_for(case: Case, seat: Seat) -> str:
    """The question as this seat is asked it. {prompt} is the one that the suite would send."""
    if not seat.template:
        return case.question()
    cells = case.row | {"prompt": case.prompt}
    # A short row lacks its last columns, which are then empty.
    template = Template(seat.template, [*cells, *Template(seat.template, cells).unknown])
    return replace(case, prompt=template.fill(cells)).question()


def _template_and_rule(variant: Variant, columns: list[str], answers: list[str]) -> tuple[str, str]:
    text = Template(variant.text.strip(), columns)
    is_mistyped = any(did_you_mean(name, columns, cutoff=0.7) for name in text.unknown)
    is_template = bool(text.columns) or is_mistyped
    if is_template and variant.template:
        raise InputError("it has two templates. Keep one.")
    template = text if is_template else Template(variant.template.strip(), columns)
    template.check(answers)
    if template.text and not template.columns:
        raise InputError("its template leaves the question out. Put {prompt} or a column in it.")
    return template.text, "" if is_template else text.text


def _varied(seat: Seat, variant: Variant, rule: str, catalog: Catalog) -> Seat:
    model = catalog.models[seat.model]
    own = checked_options(SeatRequest(seat.model, options=variant.options))
    if clash := sorted(own.keys() & seat.options.keys() - {"rule"}):
        raise InputError(f"{seat.id} sets {clash[0]} too. Set it in one place.")
    rules = filter(None, (seat.options.get("rule"), own.get("rule"), rule))
    options = seat.options | own | {"rule": "\n\n".join(rules)}
    options = checked_options(SeatRequest(seat.model, options=options))
    check_takes(model, options, catalog)
    if variant.temperature is None:
        return replace(seat, options=options)
    heat = checked_temperature(variant.temperature)
    temperature = model.temperature if heat is None else heat
    return replace(seat, options=options, temperature=temperature, default_temperature=heat is None)
