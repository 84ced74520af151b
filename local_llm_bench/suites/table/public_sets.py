"""Public data sets whose files load as they are. A new one is a function in `_ROW_LAYOUTS`."""

from __future__ import annotations

from string import ascii_uppercase

from local_llm_bench.suites.keys import Fields


def _gsm8k(row: Fields) -> Fields | None:
    """The answer is a worked solution whose last line is `#### 2,125`."""
    answer = row.get("answer")
    if not isinstance(answer, str) or "#### " not in answer:
        return None
    result = answer.rpartition("#### ")[2].strip().replace(",", "")
    return {**row, "answer": result} if result.lstrip("-").replace(".", "").isdecimal() else None


def _mmlu(row: Fields) -> Fields | None:
    """As exported from Hugging Face: the answer is a place among the choices, counted from 0."""
    answer = row.get("answer")
    if type(answer) is int and 0 <= answer < 4 and "choices" in row and "subject" in row:
        return {**row, "answer": ascii_uppercase[answer]}
    return None


def _humaneval(row: Fields) -> Fields | None:
    """The prompt is a function's opening, and the test defines `check(candidate)`."""
    starter, function, test = (row.get(key) for key in ("prompt", "entry_point", "test"))
    if not (isinstance(starter, str) and isinstance(function, str) and isinstance(test, str)):
        return None
    task = {"function": function, "starter": starter, "tests": f"{test}\ncheck({function})"}
    return {
        "id": row.get("task_id", ""),
        "prompt": "Complete this Python function, using only the standard library. "
        f"Reply with the whole function.\n\n```python\n{starter.strip()}\n```",
        "expect": {"python": task},
        "reference": row.get("canonical_solution"),
    }


_ROW_LAYOUTS = (_gsm8k, _mmlu, _humaneval)


def from_known_layout(row: Fields) -> Fields:
    """The row as a plain row or a case; unchanged if it is of no known data set."""
    for layout in _ROW_LAYOUTS:
        if plain := layout(row):
            return plain
    return row


def header_for(rows: list[list[str]]) -> list[str] | None:
    """The columns of a table without a header, judged by its first row. MMLU's files have none."""
    if rows and len(rows[0]) >= 6 and rows[0][5] in ("A", "B", "C", "D"):
        return ["prompt", "A", "B", "C", "D", "expected"]
    return None
