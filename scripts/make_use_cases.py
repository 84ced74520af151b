"""Write suites/use-cases.json from the material in scripts/use_cases/, one file a job.

A case is a block of `key: value` lines under `# id`. Facts are parted by `;` and a fact's
spellings by `|`. `miss: old => new` turns the reference into the near miss. Nothing is random.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

MATERIAL = Path(__file__).resolve().parent / "use_cases"
SUITE = MATERIAL.parent.parent / "suites" / "use-cases.json"

Block = dict[str, list[str]]

ONE_LINE = {"count": {"lines": 1, "bullets": 0}}
BULLETS = [{"count": {"bullets": [1, None]}}, {"within": {"each line": {"regex": "^[-*•] "}}}]
AS_BULLETS = 'Reply with bullet points only, each line starting with "- "'
TYPES: dict[str, dict[str, Any]] = {
    "date": {"type": "string", "pattern": r"^\d{4}-\d\d-\d\d$", "description": "YYYY-MM-DD"},
    "list": {"type": "array", "items": {"type": "string"}},
}


class Draft(NamedTuple):
    task: str
    source: str
    form: str  # how to reply; the budget is added to it
    key: dict[str, Any]
    reference: str
    near_miss: str


def blocks(job: str) -> Iterator[tuple[str, Block]]:
    for text in (MATERIAL / f"{job}.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        heading, *lines = text.split("\n")
        block: Block = defaultdict(list)
        for line in lines:
            key, value = line.split(": ", 1)
            block[key].append(value.replace("\\n", "\n"))
        if "case" in block:  # several cases that share a question
            for number, case in enumerate(block["case"], 1):
                yield f"{heading[2:]}-{number}", {**block, "case": [case]}
        else:
            yield heading[2:], block


def near_miss(block: Block, reference: str) -> str:
    old, new = block["miss"][0].split(" =>")
    return reference.replace(old, new.removeprefix(" "), 1)


def with_facts(block: Block, task: str, source: str, form: str, rules: list[Any]) -> Draft:
    key: dict[str, Any] = {
        name: [f.split("|") if "|" in f else f for f in "; ".join(block[name]).split("; ")]
        for name in ("facts", "false", "omit")
        if name in block
    }
    reference = block["ref"][0]
    key["format"] = rules
    return Draft(task, source, form, key, reference, near_miss(block, reference))


def numbered(lines: list[str]) -> str:
    return "\n".join(f"[{number}] {line}" for number, line in enumerate(lines, 1))


def chunking(block: Block) -> Draft:
    sentences: list[str] = []
    titles, chunks = [], []
    for part in block["part"]:
        title, text = part.split(" => ")
        first = len(sentences) + 1
        sentences += re.split(r"(?<=\.) (?=[A-Z])", text)
        titles.append(title)
        chunks.append([first, len(sentences)])

    def written(ranges: list[list[int]]) -> str:
        return "\n".join(f"{a}-{b}: {title}" for (a, b), title in zip(ranges, titles))

    (start, cut), (_, end), *rest = chunks
    rules = [
        {"count": {"lines": len(chunks)}},
        {"within": {"each line": {"regex": r"^\d{1,3} ?[-–] ?\d{1,3}: ?\S"}}},
    ]
    return Draft(
        f"Split this document into {len(chunks)} chunks for a search index. A chunk is a run of "
        "consecutive sentences on one topic, and every sentence belongs to exactly one chunk.",
        numbered(sentences),
        "Reply with one line for each chunk and nothing else: the number of its first sentence, a "
        "hyphen, the number of its last sentence, a colon and a short title",
        {"chunks": chunks, "format": rules},
        written(chunks),
        written([[start, cut + 1], [cut + 2, end], *rest]),
    )


def search_query(block: Block) -> Draft:
    return with_facts(
        block,
        "Write one web search query that would answer the user's last message. It must make sense "
        "without the conversation. Leave out private details and anything beside the point.",
        "\n".join(block["text"]),
        "Reply with the query alone on one line, without a label or quotation marks",
        [ONE_LINE, {"times": {":": 0, '"': 0, "“": 0}}],
    )


def changes(block: Block) -> Draft:
    return with_facts(
        block,
        "Summarise what changed between these two versions, giving each new value. Do not mention "
        "anything whose meaning stayed the same.",
        f"Old version:\n{block['before'][0]}\n\nNew version:\n{block['after'][0]}",
        AS_BULLETS,
        BULLETS,
    )


def lasting_facts(block: Block) -> Draft:
    return with_facts(
        block,
        "From this conversation, note for an assistant's long-term memory every fact about the "
        "user that is true now and will still be true in a year, with any names. Leave out "
        "whatever is passing.",
        "\n".join(block["text"]),
        AS_BULLETS,
        BULLETS,
    )


def synthesis(block: Block) -> Draft:
    return with_facts(
        block,
        "Answer the question from these snippets alone. Where one updates another, go by the "
        "later. Leave out whatever was not asked.",
        f"{numbered(block['text'])}\n\nQuestion: {block['ask'][0]}",
        "Reply with one paragraph that cites the snippets by their numbers in square brackets",
        [ONE_LINE, {"regex": r"\[\d"}],
    )


def field_schema(kind: str) -> dict[str, Any]:
    """`integer`, `date`, `list` or `a|b`; a closing `?` allows null."""
    if "|" in kind:
        return {"enum": kind.split("|")}
    name = kind.rstrip("?")
    field = TYPES.get(name, {"type": name})
    return {**field, "type": [field["type"], "null"]} if kind.endswith("?") else field


def schema(block: Block) -> Draft:
    kinds = dict(field.split() for field in block["fields"][0].split("; "))
    strict = {
        "type": "object",
        "properties": {name: field_schema(kind) for name, kind in kinds.items()},
        "required": list(kinds),
        "additionalProperties": False,
    }
    values = block["ref"][0]
    right, wrong = (dict(zip(kinds, json.loads(v))) for v in (values, near_miss(block, values)))
    return Draft(
        "Fill in a JSON object from the text below. Use null for anything that the text does not "
        f"give. The object must fit this JSON Schema:\n{json.dumps(strict)}",
        block["text"][0],
        "Reply with the JSON object and nothing else",
        {"record": right, "schema": strict},
        json.dumps(right),
        json.dumps(wrong),
    )


def classification(block: Block) -> Draft:
    labels = block["labels"][0].split("; ")
    label, text = block["case"][0].split(" => ")
    rules = [{"count": {"lines": 2}}, {"starts_with": "Label"}]
    return Draft(
        f"{block['ask'][0]} Choose one of: {', '.join(labels)}.",
        text,
        'Reply with two lines and nothing else: "Label:" and your choice, then "Confidence:" and '
        "the chance that you are right, as a percentage",
        {"label": label, "labels": labels, "format": rules},
        f"Label: {label}\nConfidence: 90%",
        f"Label: {labels[labels.index(label) - 1]}\nConfidence: 90%",
    )


def standalone(block: Block) -> Draft:
    return with_facts(
        block,
        "Rewrite the chunk so that it makes sense alone in a search index. Keep all its details. "
        "Name the subject of the document, and everything that the chunk only refers to. Add no "
        "other facts from the context.",
        f"Context: {block['context'][0]}\n\nChunk: {block['text'][0]}",
        "Reply with the rewritten chunk alone, as one paragraph without a label",
        [ONE_LINE, {"not_contains": ["chunk", "context", "rewritten"]}],
    )


# A job's name, how a case of it is drafted, and its budget of words.
JOBS: list[tuple[str, Callable[[Block], Draft], int]] = [
    ("chunking", chunking, 30),
    ("search-query", search_query, 12),
    ("changes", changes, 40),
    ("lasting-facts", lasting_facts, 35),
    ("synthesis", synthesis, 45),
    ("schema", schema, 30),
    ("classification", classification, 10),
    ("standalone", standalone, 40),
]


def cases() -> Iterator[dict[str, Any]]:
    for job, write, budget in JOBS:
        for name, block in blocks(job):
            draft = write(block)
            ending = f"{draft.form}. Use at most {budget} words."
            yield {
                "id": f"{job}-{name}",
                "tags": [job],
                "prompt": f"{draft.task}\n\n---\n{draft.source}\n---\n\n{ending}",
                "expect": {"job": {**draft.key, "max_words": budget}},
                "reference": draft.reference,
                "near_miss": draft.near_miss,
            }


def suite_text() -> str:
    """A case a line, so that a change to one shows as one."""
    head = {
        "name": "use-cases",
        "about": "Eight small jobs that an agent meets, each answer given four scores by code.",
        "author": "model-written, and put together by scripts/make_use_cases.py",
        "max_tokens": 400,
    }
    keys = "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in head.items())
    lines = ",\n".join(f"    {json.dumps(case, ensure_ascii=False)}" for case in cases())
    return f'{{\n{keys}  "cases": [\n{lines}\n  ]\n}}\n'


if __name__ == "__main__":
    SUITE.write_text(suite_text(), encoding="utf-8")
