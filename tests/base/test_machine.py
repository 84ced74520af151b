import os
import platform
import sys

import pytest

from local_llm_bench.base import machine
from local_llm_bench.base.machine import Machine, this_machine, total_memory

PCI_IDS = (
    "# names\n1002  Advanced Micro Devices\n# note\n\t73bf  Navi 21 [Radeon RX 6800]\n"
    "\t\t1002 0e3a  A board\n1003  Another maker\n\t9999  Not AMD's\n"
)


@pytest.fixture(autouse=True)
def uncached():
    machine._survey.cache_clear()
    yield
    machine._survey.cache_clear()


@pytest.fixture
def pretend(monkeypatch, tmp_path):
    def on(system, files=(), outputs=()):
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: "arm64")
        monkeypatch.setattr(machine, "_ROOT", tmp_path)
        monkeypatch.setattr(machine, "_output", lambda name, *_: dict(outputs).get(name, ""))
        for path, text in dict(files).items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        return this_machine()

    return on


def card(slot, vendor, device, kind="0x030000"):
    fields = {"class": kind, "vendor": f"0x{vendor}", "device": f"0x{device}"}
    return {f"sys/bus/pci/devices/{slot}/{key}": f"{value}\n" for key, value in fields.items()}


def test_this_machine_is_read_once_and_handed_out_as_copies(monkeypatch):
    first = this_machine()
    assert first.cores == os.cpu_count()
    assert first.memory == total_memory() > 100 << 20
    assert platform.machine() in first.os
    first.os = "changed"
    monkeypatch.setattr(platform, "system", lambda: pytest.fail("read again"))
    assert this_machine().os != "changed"


def test_linux(pretend):
    files = {
        "proc/cpuinfo": "model\t\t: 80\nmodel name\t: AMD  Ryzen 7 5800H \nmodel name\t: second\n",
        "etc/os-release": 'NAME=Debian\nPRETTY_NAME="Debian 12"\n',
        "proc/driver/nvidia/gpus/1/information": "Model: \t\t NVIDIA RTX 3090\nGPU UUID: GPU-1\n",
        "proc/driver/nvidia/gpus/2/information": "Model: \t\t NVIDIA RTX 3090\n",
        "usr/share/misc/pci.ids": PCI_IDS,
        **card("1", "10de", "2204"),
        **card("3", "1002", "73bf"),
        **card("4", "1002", "9999"),
        **card("5", "1002", "ab28", kind="0x040300"),  # its audio
        **card("6", "1234", "1111"),  # a virtual screen
    }
    found = pretend("Linux", files)
    assert (found.cpu, found.os) == ("AMD Ryzen 7 5800H", "Debian 12, arm64")
    assert found.gpu == "2 × NVIDIA RTX 3090, AMD Navi 21 [Radeon RX 6800], AMD device 9999"


def test_a_board_and_a_card_without_its_driver(pretend):
    files = {"proc/cpuinfo": "Model\t\t: Raspberry Pi 5\n", **card("1", "10de", "2204")}
    found = pretend("Linux", files)
    assert (found.cpu, found.gpu) == ("Raspberry Pi 5", "NVIDIA device 2204")


def test_wsl_has_only_nvidia_smi(pretend):
    assert pretend("Linux", outputs={"nvidia-smi": "NVIDIA RTX 4060"}).gpu == "NVIDIA RTX 4060"


@pytest.mark.parametrize("system", ["Linux", "FreeBSD"])
def test_what_cannot_be_read_is_unknown(pretend, system):
    assert pretend(system) == Machine(
        None, os.cpu_count(), total_memory(), None, f"{system}, arm64"
    )


@pytest.mark.parametrize(
    ("chip", "gpu"), [("Apple M3 Max", "Apple M3 Max (30 cores)"), ("Intel(R) Core(TM) i7", None)]
)
def test_macos(pretend, monkeypatch, chip, gpu):
    monkeypatch.setattr(platform, "mac_ver", lambda: ("15.1", ("", "", ""), "arm64"))
    ioreg = '+-o AGXAcceleratorG15X\n    {\n      "gpu-core-count" = 30\n    }'
    found = pretend("Darwin", outputs={"/usr/sbin/sysctl": chip, "/usr/sbin/ioreg": ioreg})
    assert (found.cpu, found.gpu, found.os) == (chip, gpu, "macOS 15.1, arm64")


def test_windows(pretend, monkeypatch):
    cards = {
        r"Video\{A}\0000": "NVIDIA RTX 4060",
        r"Video\{A}\0001": "NVIDIA RTX 4060",
        r"Video\{B}\0000": "Microsoft Remote Display Adapter",
    }
    registry = {
        r"HARDWARE\DESCRIPTION\System\CentralProcessor\0": {"ProcessorNameString": "Intel i7  "},
        r"HARDWARE\DEVICEMAP\VIDEO": {key: rf"\Registry\Machine\{key}" for key in [*cards, "Gone"]},
        **{key: {"DriverDesc": name} for key, name in cards.items()},
    }
    monkeypatch.setattr(machine, "_registry", lambda path: registry.get(path, {}))
    monkeypatch.setattr(platform, "version", lambda: "10.0.22631")
    found = pretend("Windows")
    assert (found.cpu, found.gpu) == ("Intel i7", "NVIDIA RTX 4060")
    assert found.os == "Windows 10.0.22631, arm64"


def test_a_missing_or_failing_program_gives_nothing(tmp_path):
    assert machine._output(sys.executable, "-c", "print('RTX')") == "RTX"
    assert machine._output(sys.executable, "-c", "print('No driver'); exit(9)") == ""
    assert machine._output(str(tmp_path / "absent")) == ""
