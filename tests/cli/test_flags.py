import subprocess
import sys

import pytest

from local_llm_bench.cli.flags import ABOUT
from modes import MODES
from tests.support.data import ROOT
from tests.support.programs import spawn


@pytest.mark.parametrize("program", ABOUT)
def test_help_loads_nothing_heavy(program):
    command = [sys.executable, "-X", "importtime", ROOT / f"{program}.py", "--help"]
    helped = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in helped.stderr.splitlines()}
    assert "--runs DIR" in helped.stdout and "local_llm_bench.cli.flags" in imported
    assert not imported & {"modes", "http.client", "local_llm_bench.record"}


def test_help_for_a_mode_lists_its_settings():
    helped = spawn("bench.py", "--mode", "debate", "--help").communicate()[0]
    assert "--self-vote" in helped and all(mode.typed_name in helped for mode in MODES)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["ask", "--help"], 0, "--chain"),
        (["asq"], 2, "mean ask?"),
        (["ask", ""], 2, "empty"),
    ],
)
def test_the_launcher_starts_each_program(arguments, status, words):
    command = [sys.executable, "-m", "local_llm_bench", *arguments]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert ran.returncode == status and words in ran.stdout + ran.stderr
