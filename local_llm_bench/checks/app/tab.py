"""One page in a browser context of its own: load it, give it input, step its clock, look at it."""

from __future__ import annotations

import base64
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from local_llm_bench.checks.app.chrome import BrowserError, Chrome, Message
from local_llm_bench.checks.app.policy import OFFLINE

# A page is blamed only for processor time, so a busy machine can't make it fail.
STEP_CPU_SECONDS = 10.0
STEP_SECONDS = 90.0
TOTAL_SECONDS = 300.0

_ORIGIN = "https://app.invalid"  # never looked up: the request is answered from here
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    # The sandbox leaves out dialogs, pop-ups and downloads.
    "Content-Security-Policy": f"{OFFLINE}; sandbox allow-scripts allow-same-origin allow-forms",
}
_SCRIPTS = ("steady.js", "inspect.js")
_KEY_CODES = {
    "Enter": 13,
    "Space": 32,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "F9": 120,
}
_TYPED = {"Enter": "\r", "Space": " "}
_STEP_MS = 500
_HOLD_MS = 20  # over a frame, for a game that polls the keys


class PageError(Exception):
    """The page does not do what was asked."""


class StuckError(PageError):
    """The page can't be asked anything more."""


class Tab:
    def __init__(self, chrome: Chrome, html: str) -> None:
        self._chrome = chrome
        self._body = base64.b64encode(html.encode(errors="replace")).decode()
        self._deadline = time.monotonic() + TOTAL_SECONDS
        self._session: str | None = None
        self._address = ""
        self._loads = 0
        self._is_loaded = False
        context = self._call("Target.createBrowserContext")
        target = self._call("Target.createTarget", url="about:blank", **context)
        self._session = self._call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self._call("Page.enable")
        self._call("Fetch.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)
        screen = {"width": 900, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **screen)
        for name in _SCRIPTS:
            source = Path(__file__).with_name(name).read_text(encoding="utf-8")
            self._call("Page.addScriptToEvaluateOnNewDocument", source=source)

    def load(self, seed: int = 1, keep_storage: bool = False) -> None:
        """Start the page over. With the same seed and input it does the same again."""
        if self._loads and not keep_storage:
            self._call("Storage.clearDataForOrigin", origin=_ORIGIN, storageTypes="all")
        self._loads += 1
        kept = "&keep" if keep_storage else ""
        self._address, self._is_loaded = f"{_ORIGIN}/?seed={seed}&load={self._loads}{kept}", False
        self._call("Page.navigate", url=self._address)
        self._await(lambda message: self._is_loaded)
        self._evaluate("__steady.begin()")
        self.wait(100)

    def wait(self, milliseconds: int) -> None:
        """Advance the page's simulated clock, which takes almost no real time."""
        for passed in range(0, milliseconds, _STEP_MS):
            self._evaluate(f"__steady.advance({min(_STEP_MS, milliseconds - passed)})")

    def press(self, code: str) -> None:
        key = {
            "code": code,
            "key": " " if code == "Space" else code,
            "windowsVirtualKeyCode": _KEY_CODES[code],
        }
        self._call("Input.dispatchKeyEvent", type="keyDown", text=_TYPED.get(code, ""), **key)
        self.wait(_HOLD_MS)
        self._call("Input.dispatchKeyEvent", type="keyUp", **key)

    def write(self, text: str) -> None:
        self._call("Input.insertText", text=text)

    def hover(self, x: float, y: float) -> None:
        self._call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x: float, y: float) -> None:
        """Click, and take the pointer away so that nothing stays highlighted."""
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.hover(0, 0)

    def ask(self, question: str, *arguments: object) -> Any:
        """Call a function of inspect.js."""
        return self._evaluate(f"__inspect.{question}(...{json.dumps(arguments)})")

    def settle(self) -> None:
        """Bring CSS animations, which run on real time, to their end."""
        self._evaluate("__steady.settle()")

    def picture(self, small_file: bool = False) -> str:
        """A PNG, in base64."""
        self.settle()
        return str(self._call("Page.captureScreenshot", optimizeForSpeed=not small_file)["data"])

    def tried_to_leave(self) -> bool:
        """Whether the page asked to reload or go elsewhere, which it is never allowed to."""
        return bool(self._evaluate("__steady.left"))

    def refuse_errors(self, when: str) -> None:
        if error := self._evaluate("__steady.error"):
            raise PageError(f"it throws an error {when}: {error}")

    def _evaluate(self, expression: str) -> Any:
        reply = self._call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            cause = str(reply["result"].get("description")).partition("\n")[0]
            raise BrowserError(f"the page could not be inspected ({cause[:200]})")
        return reply["result"].get("value")

    def _call(self, method: str, **params: object) -> Message:
        sent = self._chrome.send(method, params, self._session)
        reply = self._await(lambda message: message.get("id") == sent)
        if "error" in reply:
            raise BrowserError(f"the browser refused {method}: {reply['error'].get('message')}")
        result: Message = reply["result"]
        return result

    def _await(self, is_awaited: Callable[[Message], bool]) -> Message:
        """Handle events until the awaited message comes. Each second, check the page's CPU time."""
        if is_awaited({}):
            return {}
        began = asked_at = time.monotonic()
        cpu_at_first: dict[int, float] = {}
        while (now := time.monotonic()) < min(began + STEP_SECONDS, self._deadline):
            if self._loads and now > asked_at + 1:
                asked_at = now
                self._chrome.send("SystemInfo.getProcessInfo", {})
            message = self._chrome.receive(0.25) or {}
            self._serve(message)
            if is_awaited(message):
                return message
            for process in message.get("result", {}).get("processInfo", []):
                first = cpu_at_first.setdefault(process["id"], process["cpuTime"])
                if process["type"] == "renderer" and process["cpuTime"] > first + STEP_CPU_SECONDS:
                    raise StuckError("it hangs, as in an endless loop")
        raise BrowserError("the browser took too long: try again when the machine is less busy")

    def _serve(self, message: Message) -> None:
        event, details = message.get("method"), message.get("params", {})
        if event == "Page.loadEventFired":
            self._is_loaded = True
        elif event == "Inspector.targetCrashed":
            raise StuckError("it crashes the tab, as when memory runs out")
        elif event == "Fetch.requestPaused":
            self._answer(details["requestId"], details["request"]["url"])

    def _answer(self, request: str, address: str) -> None:
        method, answer = "Fetch.failRequest", Message(errorReason="Aborted")
        if address == self._address:
            headers = [{"name": name, "value": value} for name, value in _HEADERS.items()]
            method = "Fetch.fulfillRequest"
            answer = Message(responseCode=200, responseHeaders=headers, body=self._body)
        self._chrome.send(method, {"requestId": request, **answer}, self._session)
