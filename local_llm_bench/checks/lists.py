"""Checks of an answer that is several things: in any order, in order, or among options."""

from __future__ import annotations

import re

from local_llm_bench.checks.check import Answer, OneValue, brief, check, doubted, is_text, list_of
from local_llm_bench.reading.choices import settled_choices
from local_llm_bench.reading.final_part import declared
from local_llm_bench.reading.phrases import readable
from local_llm_bench.reading.plain_text import within_reach
from local_llm_bench.reading.question import read_question, topic
from local_llm_bench.reading.short_answer import match_phrase
from local_llm_bench.records.case import Checked

_ITEM = re.compile(r"(?<!\w)-?\d+(?:\.\d+)?(?!\w)|\w+(?:['&-]\w+)*")
_BRACKET = re.compile(r"[()\[\]{}<>]")
_BETWEEN = {"and", "then"}


def _are_items(value: object) -> bool:
    return isinstance(value, list) and len(value) > 1 and list_of(is_text)(value)


@check(
    'the right letters, such as ["A", "C"]',
    list_of(lambda letter: isinstance(letter, str) and bool(re.fullmatch("[A-Z]", letter))),
    lambda _, reply: ", ".join(sorted(settled_choices(reply.text, reply.question)[0])) or None,
    schema=OneValue("string"),
)
def choices(value: list[str], reply: Answer) -> Checked:
    picked, doubt = settled_choices(reply.text, reply.question)
    said, wanted = ", ".join(sorted(picked)), ", ".join(sorted(set(value)))
    reason = f"picks {said or 'no option'}" + ("" if said == wanted else f", not {wanted}")
    return doubted(Checked("choices", said == wanted, said or None, reason), doubt)


@check('two or more phrases, such as ["red", "blue"]', _are_items, schema=OneValue("string"))
def items(value: list[str], reply: Answer) -> Checked:
    matches = {item: match_phrase([item], reply.text, reply.question) for item in value}
    if missing := [item for item, match in matches.items() if not match.found]:
        found = Checked("items", False, None, f"lacks {brief(', '.join(missing))}")
        return doubted(found, min(matches[item].doubt for item in missing))
    said = brief(", ".join(str(match.found) for match in matches.values()))
    text = readable(reply.text)
    listed = re.split(r",? and |[,;\n]", (declared(text) or text).rpartition(":")[2].strip())
    known = topic(" ".join(value))
    extra = [each.strip() for each in listed if topic(each) and not topic(each) & known]
    if extra and all(len(each.split()) <= 2 for each in extra):
        found = Checked("items", False, said, f"also gives {brief(', '.join(extra))}")
        return doubted(found, "that may not be meant as one of them")
    doubt = max(match.doubt for match in matches.values())
    return doubted(Checked("items", True, said, f"gives {said}"), doubt)


@check('items in order, such as ["1", "2"]', list_of(is_text), schema=OneValue("string"))
def sequence(value: list[str], reply: Answer) -> Checked:
    asked = read_question(reply.question)
    answer = within_reach(asked.without_echo(reply.text))
    brackets = not _ITEM.search("".join(value))
    text = answer if brackets else readable(answer)
    wanted = _pieces(" ".join(value) if brackets else readable(" ".join(value)), brackets)
    # An item that the question gave, or any other number, lengthens the sequence too.
    listed = re.split(r"[:?\n]", asked.text.rstrip(".?: "))[-1]
    known = {*wanted, *(_pieces(listed, brackets) if listed != asked.text.rstrip(".?: ") else ())}
    numeric = all(piece[-1].isdigit() for piece in wanted)
    runs: list[list[str]] = [[]]
    for passage in re.split(r":|\. |\n\n", declared(text) or text):
        for piece in _pieces(passage, brackets):
            if brackets or piece in known or (numeric and piece[-1].isdigit()):
                runs[-1].append(piece)
            else:
                runs.append([])
        runs.append([])
    longest = max(map(len, runs))
    full = [run for run in runs if len(run) >= min(longest, len(wanted))]
    said = brief(" ".join(full[-1])) or None
    if full[-1] == wanted:
        return Checked("sequence", True, said, f"gives {said}")
    found = Checked(
        "sequence", False, said, f"gives {said or 'nothing'}, not {brief(' '.join(wanted))}"
    )
    if wanted in full:
        return doubted(found, "it gives several sequences")
    scattered = [piece for run in runs for piece in run]
    if scattered == wanted:
        found = Checked("sequence", True, brief(" ".join(wanted)), "gives them in order")
        return doubted(found, "other words come between them")
    return found


def _pieces(text: str, brackets: bool) -> list[str]:
    found = (_BRACKET if brackets else _ITEM).findall(text.lower())
    return [piece for piece in found if piece not in _BETWEEN]
