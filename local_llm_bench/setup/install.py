"""Finding the Ollama program, or installing it with a package manager that is present."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from local_llm_bench.base.errors import NoServerError
from local_llm_bench.base.paths import home_folder
from local_llm_bench.setup.support import (
    Say,
    SetupError,
    downloads_folder,
    last_words,
    require_space,
)

SYSTEM_MANAGERS = {
    "brew": ["install", "ollama"],
    "winget": [
        *("install", "--exact", "--id", "Ollama.Ollama", "--silent"),
        *("--accept-source-agreements", "--accept-package-agreements"),
    ],
}
CONDA_MANAGERS = ("micromamba", "mamba", "conda")
CPU_BUILD_BYTES = 300_000_000
CUDA_BUILD_BYTES = 5_000_000_000


def find() -> str | None:
    """Also looks where installers put it, since PATH is not updated until the next terminal."""
    folders = [*os.get_exec_path(), *map(str, _usual_folders())]
    if _stamp().exists():
        folders += [str(_private() / "bin"), str(_private() / "Library" / "bin")]
    return shutil.which("ollama", path=os.pathsep.join(folders))


def install(say: Say) -> str:
    failure = ""
    for name in (*SYSTEM_MANAGERS, *CONDA_MANAGERS):
        if manager := shutil.which(name):
            try:
                if name in SYSTEM_MANAGERS:
                    say(f"Installing Ollama with {name}. This can take a few minutes.")
                    _run([manager, *SYSTEM_MANAGERS[name]], {})
                else:
                    say(f"Installing Ollama from conda-forge into {_private()} with {name}.")
                    _install_privately(manager)
                if program := find():
                    return program
                raise SetupError("it finished, but there is no ollama program")
            except SetupError as error:
                failure = f"{name} could not install Ollama: {error}"
                say(failure)
    cause = failure or "Ollama is not installed, nor is Homebrew, winget, micromamba or conda"
    raise NoServerError(
        f"{cause.rstrip('.')}. Install Ollama from https://ollama.com/download, "
        "then run --setup again."
    )


def _usual_folders() -> list[Path]:
    folders = [Path(brew).parent] if (brew := shutil.which("brew")) else []
    if sys.platform == "darwin":
        app = "Applications/Ollama.app/Contents/Resources"
        folders += [Path("/", app), Path.home() / app]
    if local := os.environ.get("LOCALAPPDATA"):
        folders.append(Path(local, "Programs", "Ollama"))
    return folders


def _private() -> Path:
    return home_folder().absolute() / "ollama"


def _stamp() -> Path:
    """Written last, so that an interrupted install is never taken for a whole one."""
    return _private() / ".installed"


def _install_privately(manager: str) -> None:
    nvidia = shutil.which("nvidia-smi")
    require_space(_private(), CUDA_BUILD_BYTES if nvidia else CPU_BUILD_BYTES, "Ollama")
    shutil.rmtree(_private(), ignore_errors=True)
    cache = downloads_folder().absolute() / "conda"
    channel = ["--override-channels", "--channel", "conda-forge"]
    spec = f"ollama=*={'*' if nvidia else 'cpu*'}"
    _run(
        [manager, "create", "--yes", "--prefix", str(_private()), *channel, spec],
        {"CONDA_PKGS_DIRS": str(cache)},
    )
    _stamp().touch()
    shutil.rmtree(cache, ignore_errors=True)


def _run(command: list[str], settings: dict[str, str]) -> None:
    log = home_folder() / "install.log"
    with log.open("wb") as out:
        status = subprocess.call(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, env=os.environ | settings
        )
    if status:
        raise SetupError(last_words(log))
