"""Setup's Ollama: using one, starting one, installing one, and stopping only its own."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.errors import BenchError, NoServerError
from local_llm_bench.base.paths import home_folder
from local_llm_bench.setup import install, prepared, serve
from tests.support.data import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are scripts")

OLLAMA = f"""
import signal, time
sys.path.insert(0, {str(ROOT)!r})
from tests.support.fake_ollama import FakeOllama
if os.environ.get("STUBBORN"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
FakeOllama(port=int(os.environ["OLLAMA_HOST"].rpartition(":")[2]))
time.sleep(60)
"""
INSTALLER = """
import shutil
folder = os.path.dirname(sys.argv[0])
if "--prefix" in sys.argv:
    folder = sys.argv[sys.argv.index("--prefix") + 1] + "/bin"
    os.makedirs(folder)
shutil.copy(os.path.dirname(sys.argv[0]) + "/packaged", folder + "/ollama")
"""


class Programs:
    """The only folder on PATH. Each program in it notes how it was called."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "calls"
        self.log.touch()

    def add(self, name, code=""):
        call = "[os.path.basename(sys.argv[0]), sys.argv[1:], os.environ.get('OLLAMA_NO_CLOUD')]"
        note = f"print(json.dumps({call}), file=open({str(self.log)!r}, 'a'), flush=True)"
        (self.folder / name).write_text(f"#!{sys.executable}\nimport json, os, sys\n{note}\n{code}")
        (self.folder / name).chmod(0o755)

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("OLLAMA_NO_CLOUD", raising=False)
    monkeypatch.setattr(install, "_usual_folders", list)  # not this machine's own Ollama
    programs = Programs(tmp_path)
    programs.add("packaged", OLLAMA)
    return programs


@pytest.fixture
def free_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


def is_up(url):
    return serve._is_up(parse_address(url))


def set_up(host):
    with prepared(host, "library", print) as url:
        assert is_up(url)
    return url


def test_a_running_ollama_is_used_and_left_running(fake, programs, monkeypatch):
    programs.add("ollama", OLLAMA)
    monkeypatch.setenv("OLLAMA_HOST", fake.url)
    assert set_up(None) == fake.url
    assert is_up(fake.url)
    assert programs.calls() == []


def test_an_installed_ollama_is_started_without_the_cloud_and_stopped(programs, free_url):
    programs.add("ollama", OLLAMA)
    programs.add("brew", INSTALLER)
    assert set_up(free_url) == free_url
    assert programs.calls() == [["ollama", ["serve"], "1"]]
    assert not is_up(free_url)


def test_an_error_passes_through_and_even_a_stubborn_ollama_ends(programs, free_url, monkeypatch):
    programs.add("ollama", OLLAMA)
    monkeypatch.setenv("STUBBORN", "1")
    monkeypatch.setattr(serve, "STOP_DEADLINE", 0.1)
    with pytest.raises(OSError, match="the caller's own"), prepared(free_url, "library", print):
        raise OSError("the caller's own")
    assert not is_up(free_url)


def test_killing_the_program_leaves_no_ollama_behind(programs, free_url):
    programs.add("ollama", OLLAMA)
    code = (
        "import os\nfrom local_llm_bench.setup import prepared\n"
        f"with prepared({free_url!r}, 'library', print): os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == -9
    deadline = time.monotonic() + 10
    while is_up(free_url):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_ollama_that_dies_is_quoted(programs, free_url):
    programs.add("ollama", "sys.exit('Error: no room for keys')")
    with pytest.raises(NoServerError, match=r"did not start .*: Error: no room for keys \(see "):
        set_up(free_url)


@pytest.mark.parametrize("host", ["far.invalid", "https://127.0.0.1:1", "127.0.0.1:1/ollama"])
def test_nothing_is_started_for_an_address_that_is_not_ours(programs, monkeypatch, host):
    monkeypatch.setattr(serve, "version_at", lambda address: None)
    programs.add("ollama", OLLAMA)
    with pytest.raises(NoServerError, match="only starts Ollama at a plain http address"):
        set_up(host)
    assert programs.calls() == []


def test_another_kind_of_server_is_named(fake):
    with pytest.raises(NoServerError, match=r"does not answer as Ollama does \(404 page not found"):
        set_up(fake.url + "/v1")


def test_with_no_package_manager_it_says_what_to_install(free_url):
    with pytest.raises(NoServerError, match=r"Install Ollama from https://ollama\.com/download"):
        set_up(free_url)


@pytest.mark.parametrize(("manager", "package"), [("brew", "ollama"), ("winget", "Ollama.Ollama")])
def test_a_system_package_manager_comes_first(programs, free_url, manager, package):
    programs.add(manager, INSTALLER)
    programs.add("conda", INSTALLER)
    set_up(free_url)
    (first, arguments, _), (second, *_) = programs.calls()
    assert (first, second, arguments[0]) == (manager, "ollama", "install")
    assert package in arguments


@pytest.mark.parametrize(
    ("gpu", "spec"), [("other", "ollama=*=cpu*"), ("nvidia-smi", "ollama=*=*")]
)
def test_conda_installs_privately_once_and_cuda_only_for_nvidia(
    programs, free_url, monkeypatch, gpu, spec
):
    monkeypatch.setattr(install, "CUDA_BUILD_BYTES", 0)
    programs.add(gpu)
    programs.add("brew", "sys.exit('Error: no bottle')")
    programs.add("micromamba", INSTALLER)
    set_up(free_url)
    set_up(free_url)
    assert [call[0] for call in programs.calls()] == ["brew", "micromamba", "ollama", "ollama"]
    assert programs.calls()[1][1][-2:] == ["conda-forge", spec]
    assert Path(install.find()) == home_folder() / "ollama" / "bin" / "ollama"


def test_a_half_finished_install_is_done_again(programs, free_url):
    programs.add("mamba", INSTALLER + "sys.exit('Download error')")
    with pytest.raises(NoServerError, match="mamba could not install Ollama: Download error"):
        set_up(free_url)
    programs.add("mamba", INSTALLER)
    set_up(free_url)
    assert [call[0] for call in programs.calls()] == ["mamba", "mamba", "ollama"]


def test_two_setups_do_not_work_at_once(fake):
    with pytest.raises(BenchError, match="Another --setup is at work"):
        prepared(fake.url, "library", lambda _: set_up(fake.url)).__enter__()
    with prepared(fake.url, "library", print):  # once ready, it is in nobody's way
        set_up(fake.url)


def test_an_unusable_home_folder_is_a_clear_error(fake, monkeypatch):
    monkeypatch.setenv("LLM_BENCH_HOME", os.path.join(os.devnull, "home"))
    with pytest.raises(BenchError, match=r"Setup cannot use .*LLM_BENCH_HOME"):
        set_up(fake.url)
