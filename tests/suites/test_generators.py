"""The generated suites: right keys, fair grading, and the same cases everywhere."""

import json
import re
from collections import Counter
from functools import cache

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.parts import grade_case
from local_llm_bench.suites import load_suite, parse_suite, select
from tests.suites import solvers
from tests.support.shipped import misgrades

suite = cache(load_suite)
FACT = re.compile(r"The (\w+ \w+) of the (\w+) (\w+) is (\d+)\.")


def template_of(case):
    return case.id.rsplit("-", 2)[0]


def question_of(case):
    return case.prompt[: case.prompt.index("?") + 1]


def options_of(case):
    return dict(re.findall(r"(?m)^([A-Z])\) (.*)", case.prompt))


def key_of(case):
    return case.expect.get("number") or options_of(case)[case.expect["choice"]]


def graded(case, outcome, answers):
    return [(case.id, text) for text in answers if grade_case(case, text).outcome == outcome]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("reasoning", "f25c4ad8fd3ffc5947260e55ba4aaa5c"),
        ("long-context", "c107c60e075f8656378992444203c943"),
    ],
)
def test_seed_0_is_the_shipped_set_and_any_other_is_fresh(name, start):
    assert load_suite(name).hash.startswith(start)
    assert len({suite(name, seed).hash for seed in (0, 1, -1)}) == 3
    shipped, fresh = suite(name, 0).cases, suite(name, 1).cases
    assert [(c.id, c.tags) for c in shipped] == [(c.id, c.tags) for c in fresh]
    assert len({c.prompt for c in shipped} & {c.prompt for c in fresh}) <= 2


def test_a_seed_leaves_a_written_suite_alone():
    assert load_suite("basics", 5).hash == load_suite("basics").hash


def test_a_users_file_may_name_a_generator(tmp_path):
    path = tmp_path / "mine.json"
    path.write_text('{"generator": "reasoning", "rule": "Be brief."}')
    cases = load_suite(str(path), 1).cases
    assert [c.prompt for c in cases] == [c.prompt for c in suite("reasoning", 1).cases]
    assert {c.rule for c in cases} == {"Be brief."}


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ({"generator": "reasonin"}, "no generator 'reasonin'.*reasoning"),
        ({"generator": "dice"}, "Use one of: reasoning, long-context"),
        ({"generator": None}, "Use one of"),
        ({"generator": ["reasoning"]}, "generator should be text"),
        ({"generator": "reasoning", "cases": []}, "both cases and a generator"),
    ],
)
def test_a_bad_generator_is_refused(head, message):
    with pytest.raises(InputError, match=f"^mine.json: .*{message}"):
        parse_suite(json.dumps(head).encode(), "mine.json", None)


def test_reasoning_is_an_even_mix():
    cases = suite("reasoning", 0).cases
    mix = Counter(tuple(case.tags) for case in cases)
    assert (len(cases), len(mix), set(mix.values())) == (200, 18, {11, 12})
    templates = Counter(kind for kind, _ in {(c.tags[0], template_of(c)) for c in cases})
    assert list(templates.values()) == [5] * 6
    assert len({tuple(case.tags) for case in select(suite("reasoning", 0), [], 18)}) == 18


@pytest.mark.parametrize("seed", range(20))
def test_reasoning_keys_agree_with_solving_the_prompt(seed):
    cases = suite("reasoning", seed).cases
    assert len(set(map(question_of, cases))) == 200
    for case in cases:
        options = list(options_of(case).values())
        solve = getattr(solvers, template_of(case).replace("-", "_"))
        assert solve(question_of(case), options) == key_of(case), case.prompt
        assert len(set(options)) == len(options)


def test_no_constant_reply_gets_far():
    keys = Counter(str(c.expect) for seed in range(20) for c in suite("reasoning", seed).cases)
    assert max(keys.values()) / sum(keys.values()) < 0.1


@pytest.mark.parametrize("seed", range(1, 4))
def test_fresh_sets_meet_the_shipped_standard(seed):
    cases = suite("reasoning", seed).cases + suite("long-context", seed).cases[:5]
    assert [line for case in cases for line in misgrades(case, None)] == []


def test_retelling_the_question_or_naming_every_option_fails():
    for case in suite("reasoning", 0).cases:
        question, options = question_of(case), options_of(case)
        answers = [question, question.rpartition(". ")[0]]
        answers += [", ".join(options), " or ".join(options.values())]
        assert graded(case, "pass", answers) == []


def test_a_right_answer_passes_in_words_too():
    for case in suite("reasoning", 0).cases:
        key = key_of(case)
        answers = [str(key), f"The answer is **{key}**.", f"{question_of(case)}\nAnswer: {key}"]
        assert graded(case, "fail", answers) == []


@pytest.mark.parametrize("seed", [0, 1])
def test_long_context_hides_one_needle_at_its_depth(seed):
    cases = suite("long-context", seed).cases
    assert [case.tags for case in cases] == [
        [f"length:{length}K", f"depth:{depth}%"]
        for length in (2, 8, 16, 32)
        for depth in (0, 25, 50, 75, 100)
    ]
    assert len({case.prompt.split()[0] for case in cases}) == 20
    for case in cases:
        length_k, depth = solvers.numbers(" ".join(case.tags))
        notes, _, question = case.prompt.partition("\n\n")[2].rpartition("\n\n")
        facts = list(FACT.finditer(notes))
        (needle,) = (f for f in facts if f"{f[1]} of the {f[2]} {f[3]}?" in question)
        assert int(needle[4]) == case.expect["number"]
        assert len(set(solvers.numbers(case.prompt))) == len(facts) == 9
        assert [sum(f[word] == needle[word] for f in facts) for word in (1, 2, 3)] == [9, 3, 3]
        assert 100 * needle.start() / len(notes) == pytest.approx(depth, abs=4)
        sentences = re.split(r"\.\s+", notes)
        assert len(set(sentences)) == len(sentences)
        # SmolLM2's tokenizer takes about 4.4 to 4.65 characters a token on these prompts.
        assert len(case.prompt) / 4.4 + case.max_tokens + 50 < length_k * 1024
        assert len(case.prompt) / 4.65 > 0.78 * length_k * 1024


def test_long_context_wants_the_needle_alone():
    for case in suite("long-context", 0).cases[:5]:
        key, decoy = case.expect["number"], case.expect["not_contains"][0]
        assert graded(case, "fail", [str(key), f"It is {key:,}.", case.reference]) == []
        every_fact = " ".join(fact[0] for fact in FACT.finditer(case.prompt))
        assert graded(case, "pass", [decoy, f"{key}\n{decoy}", every_fact]) == []
