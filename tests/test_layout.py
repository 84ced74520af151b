"""The rules of docs/architecture.md, and its example of a new mode."""

import ast
import graphlib
import json
import re
import shutil
import subprocess
import sys

from modes import MODES
from tests.support.data import ROOT

PACKAGE = ROOT / "local_llm_bench"
SOURCE = [*ROOT.glob("*.py"), *(ROOT / "modes").glob("*.py"), *PACKAGE.rglob("*.py")]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in SOURCE
}


def imported_by(tree):
    """Inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in TREES else node.module


def folder_of(module):
    """The two modules at the package's root stand with the folders that they belong to."""
    first, second, *_ = (*module.split("."), "")
    if first != PACKAGE.name:
        return "programs" if first != "modes" else first
    return {"": "base", "record": "records", "mode": "engine", "__main__": "cli"}.get(
        second, second
    )


def test_each_folder_imports_only_those_before_it_in_the_manual():
    manual = (ROOT / "docs/architecture.md").read_text("utf-8").partition("those before it")[2]
    order = [*re.findall(r"^\| `(\w+)/` \|", manual, re.MULTILINE), "modes", "programs"]
    modules = {name: set(imported_by(tree)) & TREES.keys() for name, tree in TREES.items()}
    backwards = [
        (name, need)
        for name, needs in modules.items()
        for need in needs
        if order.index(folder_of(need)) > order.index(folder_of(name))
    ]
    assert not backwards
    assert len(list(graphlib.TopologicalSorter(modules).static_order())) == len(modules)


def test_no_test_file_is_imported():
    """What two of them share belongs in tests/support/."""
    found = [
        (str(path.relative_to(ROOT)), ast.unparse(node))
        for path in (ROOT / "tests").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, (ast.Import, ast.ImportFrom))
        if re.search(r"\btest_", ast.unparse(node))
    ]
    assert not found


def test_nothing_outside_modes_holds_a_modes_name():
    names = {name for mode in MODES for name in (mode.name, *mode.aliases)}
    names.remove("vision")  # also a model's capability
    names.remove("persona")  # also a seat's field
    holders = {
        module
        for module, tree in TREES.items()
        if folder_of(module) != "modes"
        if any(isinstance(n, ast.Constant) and n.value in names for n in ast.walk(tree))
    }
    assert holders == {
        "local_llm_bench.cli.flags"
    }  # --orchestrator is short for --mode orchestrator
    for script in (ROOT / "static").glob("*.js"):
        assert not names & set(re.findall(r"[\"'](\w+)[\"']", script.read_text("utf-8")))


def test_the_manuals_mode_takes_one_file_and_one_line(tmp_path, fake):
    manual = (ROOT / "docs/architecture.md").read_text("utf-8")
    modes = shutil.copytree(ROOT / "modes", tmp_path / "modes")
    (modes / "pair.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    listing = (modes / "__init__.py").read_text()
    (modes / "__init__.py").write_text(re.sub(r"(_FILES = [^)]*\")", r'\1, "pair"', listing))
    start = f"import sys; sys.path.append({str(ROOT)!r}); import harness; sys.exit(harness.main())"
    flags = ["--mode", "pair", "--limit", "1", "--host", fake.url, "--json"]
    ran = subprocess.run([sys.executable, "-c", start, *flags], cwd=tmp_path, capture_output=True)
    rows = [row["setup"] for row in json.loads(ran.stdout)["summary"]]
    assert rows == ["pair (edited)", "tiny:1b", "big:8b", "majority vote"]
