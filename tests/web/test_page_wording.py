"""The page names its own controls, where the terminal names flags."""

import ast
import re

from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.base.paths import command
from local_llm_bench.suites.table.answer_columns import NO_ANSWERS
from local_llm_bench.web.page_wording import page_message, page_view
from tests.support.data import ROOT
from tests.support.fake_ollama import Reply
from tests.support.programs import serving

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")
START_THE_SERVER = {"--allow-code", "--check", "--check-sha256", "--port", "--runs", "--server"}
# Files, or the openings of messages, that the page never shows.
TERMINAL_FILES = ("cli/", "setup/", "__main__.py", "harness/compare.py", "web/page_wording.py")
TERMINAL_MESSAGES = (
    "--limit must be",
    "--cold unloads before",
    "--csv exports",
    "Give --variant as",
    "Just these cases",
    "The suite has no expected answers, so there is no score",
)
KNOWN = {"NO_ANSWERS": NO_ANSWERS} | {f"command({n!r})": command(n) for n in ("server", "harness")}


def sentences(node):
    """Each text in the code that reads as a sentence. Docstrings are left out."""
    if isinstance(node, ast.JoinedStr):
        parts = (
            part.value
            if isinstance(part, ast.Constant)
            else KNOWN.get(ast.unparse(part.value), "X")
            for part in node.values
        )
        text = "".join(parts)
    elif isinstance(node, ast.Constant):
        text = str(node.value)
    else:
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            for child in ast.iter_child_nodes(node):
                yield from sentences(child)
        return
    if re.search(r"[a-z]+ [a-z]+ [a-z]", text) and "\n" not in text:
        yield text


def test_no_message_reaches_the_page_with_a_flag_or_a_backtick():
    paths = [*ROOT.glob("local_llm_bench/**/*.py"), *ROOT.glob("modes/*.py")]
    messages = [
        text
        for path in paths
        if not any(f"local_llm_bench/{name}" in path.as_posix() for name in TERMINAL_FILES)
        and re.search(r"--[a-z]|`", source := path.read_text("utf-8"))
        for text in sentences(ast.parse(source))
        if not text.startswith(TERMINAL_MESSAGES)
    ]
    assert sum(bool(FLAG.search(text)) for text in messages) > 30
    shown = map(page_message, messages)
    assert [t for t in shown if set(FLAG.findall(t)) - START_THE_SERVER or "`" in t] == []


def test_a_models_text_keeps_its_flags():
    said = "Resume (--resume)"
    view = h("div", h("p.notice", said), h("div.prose", h("p", said)), h("pre", said))
    assert list(map(text_of, page_view(view)[2:])) == ["Resume", said, said]


def test_errors_results_and_boards_are_worded_for_the_page(fake):
    fake.reply = lambda body: Reply("It is", ending="length")
    chain = [{"model": "tiny:1b"}, {"model": "mid:3b"}]
    order = {"suite": "basics", "limit": 2, "chain": chain}
    with serving(fake.url) as web:
        refusal = web.post("/api/harness", order | {"equal_cost": True}).json["error"]
        assert refusal == "Equal cost needs a team to match. Choose a team's Mode."
        pair = web.get("/api/arena/pair").json
        events = web.events(f"/api/harness/{web.post('/api/harness', order).json['id']}")
        board = web.get("/api/leaderboard?format=view").json
    assert "Redo cut answers" in str(events) and "--resume" not in str(events)
    assert "in the Harness" in str(board) and not FLAG.search(str([board, pair]))
