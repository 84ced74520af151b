import os
import sys
import time
from types import SimpleNamespace

import pytest

from local_llm_bench.harness.speed import power
from local_llm_bench.harness.speed.power import PowerMeter

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="needs sh, and colons in file names"
)

JOULE = 1_000_000
RANGE = 100 * JOULE


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    """No sensor but those that a test makes, and every stretch takes two seconds."""
    monkeypatch.setattr(power, "_POWERCAP", tmp_path)
    monkeypatch.setattr(power, "time", SimpleNamespace(perf_counter=iter([10, 12]).__next__))
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def zone(tmp_path):
    def write(folder, joules, name="package-0"):
        (tmp_path / folder).mkdir(exist_ok=True)
        files = {"name": name, "max_energy_range_uj": RANGE, "energy_uj": joules * JOULE}
        for file, value in files.items():
            (tmp_path / "next").write_text(f"{value}\n")
            (tmp_path / "next").replace(tmp_path / folder / file)

    return write


@pytest.fixture
def nvidia_smi(tmp_path):
    """Installs a stand-in, and gives a function that waits for its output and returns its pid."""

    def install(lines, first="", then="exec /bin/sleep 30"):
        script, pid = tmp_path / "nvidia-smi", tmp_path / "pid"
        script.write_text(f"#!/bin/sh\n{first}\nprintf '{lines}'\necho $$ > '{pid}'\n{then}\n")
        script.chmod(0o755)
        return lambda: int(until(lambda: pid.exists() and pid.read_text()))

    return install


def until(condition):
    deadline = time.monotonic() + 10
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def test_nothing_to_read():
    with PowerMeter() as meter:
        pass
    assert (meter.watts, meter.source) == (None, None)


def test_packages_are_summed_and_overlapping_zones_are_not(zone):
    zones = {
        "intel-rapl:0": "package-0",
        "intel-rapl:1": "package-1",
        "intel-rapl:0:0": "core",
        "intel-rapl:2": "psys",
        "intel-rapl-mmio:0": "package-0",
    }
    for folder, name in zones.items():
        zone(folder, 5, name)
    with PowerMeter() as meter:
        for folder, name in zones.items():
            zone(folder, 35, name)
    assert (meter.watts, meter.source) == (30, "CPU (RAPL)")


def test_a_counter_may_wrap_more_than_once(zone, monkeypatch):
    monkeypatch.setattr(power, "_RAPL_EVERY", 0.005)
    zone("intel-rapl:0", 90)
    with PowerMeter() as meter:
        zone("intel-rapl:0", 50)
        until(lambda: meter._packages._microjoules)
        zone("intel-rapl:0", 10)
    assert meter.watts == 60


@pytest.mark.parametrize("lost_at_start", [True, False])
def test_one_unreadable_package_spoils_the_sum(zone, tmp_path, lost_at_start):
    zone("intel-rapl:0", 0)
    zone("intel-rapl:1", 0, "package-1")
    counter = tmp_path / "intel-rapl:1/energy_uj"
    if lost_at_start:
        counter.unlink()
    with PowerMeter() as meter:
        zone("intel-rapl:0", 20)
        counter.unlink(missing_ok=True)
    assert meter.watts is None


def test_a_counter_that_stands_still_is_not_zero_watts(zone):
    zone("intel-rapl:0", 7)
    with PowerMeter() as meter:
        pass
    assert (meter.watts, meter.source) == (None, None)


def test_cards_are_averaged_over_time_and_summed_with_the_cpu(zone, nvidia_smi):
    printed = nvidia_smi(r"0, 100.0\n1, 10.5\n2, [N/A]\n0, 200.0\n1, 1")  # the last line is cut
    zone("intel-rapl:0", 0)
    with PowerMeter() as meter:
        printed()
        zone("intel-rapl:0", 40)
    assert (meter.watts, meter.source) == (180.5, "CPU (RAPL) + GPU (nvidia-smi)")


@pytest.mark.parametrize("lines", [r"0, [N/A]\n", r"NVIDIA-SMI has failed\n", ""])
def test_a_card_that_gives_no_figure(nvidia_smi, lines):
    printed = nvidia_smi(lines)
    with PowerMeter() as meter:
        printed()
    assert (meter.watts, meter.source) == (None, None)


def test_samples_from_a_part_of_the_stretch_are_not_used(nvidia_smi):
    nvidia_smi(r"0, 50\n", then="exit 15")
    with PowerMeter() as meter:
        meter._gpus._process.wait(10)
    assert meter.watts is None


def test_nvidia_smi_ends_with_the_block_even_if_it_fails(nvidia_smi):
    printed = nvidia_smi(r"0, 50\n", first="trap '' TERM")
    with pytest.raises(KeyboardInterrupt), PowerMeter() as meter:
        pid = printed()
        raise KeyboardInterrupt
    assert (meter.watts, meter.source) == (50, "GPU (nvidia-smi)")
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
