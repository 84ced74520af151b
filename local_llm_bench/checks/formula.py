"""The `formula` check."""

from __future__ import annotations

from local_llm_bench.checks.check import Answer, OneValue, brief, check, doubted, is_text
from local_llm_bench.reading.expressions import formulas_in, is_close, same_formula
from local_llm_bench.reading.final_part import boxed, declared
from local_llm_bench.reading.plain_text import ends, plain, within_reach
from local_llm_bench.reading.question import read_question
from local_llm_bench.records.case import Checked


@check('a formula, such as "2√3", "x^2 + 1" or "(-1, 6)"', is_text, schema=OneValue("string"))
def formula(value: str, reply: Answer) -> Checked:
    key = _right_side(plain(value))
    text = plain(within_reach(read_question(reply.question).without_echo(reply.text)))
    box = boxed(text) or (text if same_formula(key, text) else None)
    given = [_right_side(box)] if box else formulas_in(declared(text) or "") or formulas_in(text)
    asked = formulas_in(read_question(reply.question).text)
    given = ends([each for each in given if each not in asked] or given, 10)
    if not given:
        found = Checked("formula", False, None, f"gives no formula; expected {brief(key)}")
        return doubted(found, "it may be there in words")
    last, same = brief(given[-1]), same_formula(key, given[-1])
    right = Checked("formula", True, last, f"settles on {last}")
    wrong = Checked("formula", False, last, f"settles on {last}, not {brief(key)}")
    if same:
        copied = given[-1] in asked and given[-1] != key
        return doubted(wrong, "it only repeats the question's formula") if copied else right
    if is_close(key, given[-1]):
        exact = any(same_formula(key, each) for each in given)
        return doubted(right, "" if exact else "it gives a rounded value")
    if any(same_formula(key, each) for each in given):
        opens = same_formula(key, given[0])
        first = Checked("formula", True, brief(given[0]), f"opens with {brief(given[0])}")
        return doubted(first if opens else wrong, "it has several formulas and states no answer")
    return doubted(wrong, "the two cannot be worked out and compared" if same is None else "")


def _right_side(formula: str) -> str:
    return formula.rpartition("=")[2].strip() or formula
