"""Downloading a model's files from Hugging Face. A file gets its name only once it is checked."""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import json
import os
import ssl
import sys
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from local_llm_bench.base.loose_json import as_count, as_object, as_objects, as_text
from local_llm_bench.setup.support import SetupError

TIMEOUT = 300.0  # a mirror may fetch the whole file before it sends a byte
BLOCK = 1 << 20
NOT_SERVED = (401, 403, 404)  # the hub answers 401 for a repository that does not exist


class NotOnHubError(SetupError):
    """The hub or its mirror answered, and does not have the file."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    size: int
    sha256: str | None  # the hub gives one for large files only


def describe(repository: str, names: Sequence[str]) -> list[HubFile]:
    url = _url(f"api/models/{repository}/tree/main")
    with _open(url) as response, _reaching(url):
        listed = {as_text(entry.get("path")): entry for entry in as_objects(json.load(response))}
    files = []
    for name in names:
        entry = listed.get(name, {})
        if not (size := as_count(entry.get("size"))):
            raise NotOnHubError(f"{url} lists no {name}.")
        sha256 = as_text(as_object(entry.get("lfs")).get("oid"))
        files.append(HubFile(repository, name, size, sha256))
    return files


def download(file: HubFile, folder: Path, show: Callable[[int], None]) -> None:
    """Put the file in the folder, carrying on from an earlier try."""
    whole, part = folder / file.name, folder / f"{file.name}.part"
    if whole.exists():
        whole.replace(part)  # checked again: the hub's copy or this one may have changed
    held = part.stat().st_size if part.exists() else 0
    if not file.sha256 or held > file.size:  # without a checksum, a resumed file can't be verified
        held = 0
    if held < file.size:
        _fetch(file, part, held, show)
    if part.stat().st_size != file.size or (file.sha256 and sha256_of(part) != file.sha256):
        part.unlink()
        raise SetupError(
            f"{file.name} of {file.repository} does not match its published size or checksum, "
            "so it was deleted. Run --setup again."
        )
    part.replace(whole)


def _fetch(file: HubFile, part: Path, held: int, show: Callable[[int], None]) -> None:
    url = _url(f"{file.repository}/resolve/main/{file.name}")
    with _open(url, held) as response:
        held = held if response.status == http.client.PARTIAL_CONTENT else 0
        with part.open("ab" if held else "wb") as out:
            while held <= file.size:
                with _reaching(url):
                    block = response.read1(BLOCK)
                if not block:
                    break
                held += out.write(block)
                show(min(held, file.size))
    if held < file.size:
        raise SetupError(
            f"The download of {url} broke off. Run --setup again to carry on from there."
        )


def _url(path: str) -> str:
    return f"{(os.environ.get('HF_ENDPOINT') or 'https://huggingface.co').rstrip('/')}/{path}"


def _open(url: str, start: int = 0) -> http.client.HTTPResponse:
    with _reaching(url):
        request = urllib.request.Request(url, headers={"Range": f"bytes={start}-"} if start else {})
        response: http.client.HTTPResponse = urllib.request.urlopen(request, timeout=TIMEOUT)
        return response


@contextlib.contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, http.client.HTTPException) as error:
        if getattr(error, "code", None) in NOT_SERVED:
            raise NotOnHubError(f"{url} is not served ({error}).") from None
        cause = getattr(error, "reason", error)
        raise SetupError(
            f"Cannot download {url} ({cause}). {_cure(cause)}, then run --setup again."
        ) from None


def _cure(cause: object) -> str:
    if not isinstance(cause, ssl.SSLCertVerificationError):
        return "Check the network and any proxy"
    behind_proxy = "a proxy signs the traffic, name its certificate in SSL_CERT_FILE"
    if sys.platform != "darwin":
        return f"Check this machine's clock and certificates. If {behind_proxy}"
    folder = f"/Applications/Python {sys.version_info.major}.{sys.version_info.minor}"
    return (
        "A Python from python.org has no certificates until you run "
        f'`open "{folder}/Install Certificates.command"`. Do that or, if {behind_proxy}'
    )


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as source:
        while block := source.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()
