"""Just enough of WebDriver for the two browsers that Playwright cannot drive as Debian has them."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.programs import until

ENTER = "\ue007"
PATIENCE = 60  # seconds; only a failing test waits this long
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"


def _webkit(port, closed_url):
    [binary] = Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser")
    options = {"binary": str(binary), "args": ["--automation"]}
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    return command, {"webkitgtk:browserOptions": options}


def _firefox(port, closed_url):
    # Whatever Firefox itself would fetch goes to a proxy that is not there. Loopback is exempt.
    nowhere = urlsplit(closed_url).netloc
    prefs = {"network.proxy.failover_direct": False, "network.proxy.allow_bypass": False}
    prefs["devtools.jsonview.enabled"] = False
    options = {"binary": "/usr/lib/firefox-esr/firefox-esr", "args": ["-headless"], "prefs": prefs}
    proxy = {"proxyType": "manual", "httpProxy": nowhere, "sslProxy": nowhere}
    command = ["geckodriver", f"--port={port}", "--websocket-port=0"]
    return command, {"moz:firefoxOptions": options, "proxy": proxy}


ENGINES = {"webkit": _webkit, "firefox": _firefox}


class DriverError(Exception):
    pass


class Browser:
    def __init__(self, port, capabilities):
        self._port, self._session = port, "/session"
        wanted = {"capabilities": {"alwaysMatch": capabilities}}
        self._session += "/" + self._send("POST", "", wanted)["sessionId"]

    def _send(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE * 2)
        with contextlib.closing(connection):
            data = None if body is None else json.dumps(body)
            connection.request(method, self._session + path, data)
            response = connection.getresponse()
            value = json.load(response)["value"]
        if response.status != 200:
            raise DriverError(f"{method} {path}: {value['error']}: {value['message']}")
        return value

    def quit(self):
        self._send("DELETE", "")

    def go(self, url):
        self._send("POST", "/url", {"url": url})

    def evaluate(self, script, *arguments):
        return self._send("POST", "/execute/sync", {"script": script, "args": arguments})

    def find(self, selector, text=""):
        """Waits for a match that holds the text."""
        script = """const [selector, text] = arguments;
            return [...document.querySelectorAll(selector)].find((one) =>
                one.textContent.includes(text) && (one.type === "file" || one.offsetHeight))"""
        return _patiently(lambda: self.evaluate(script, selector, text), f"{selector} {text}")

    def click(self, selector, text=""):
        self._act("click", {}, selector, text)

    def type(self, selector, keys):
        self._act("value", {"text": keys}, selector, "")

    def _act(self, action, body, selector, text):
        def act():
            element = self.find(selector, text)[_ELEMENT]
            self._send("POST", f"/element/{element}/{action}", body)
            return True

        _patiently(act, f"{action} {selector} {text}")

    @contextlib.contextmanager
    def new_tab(self, selector, text):
        """Follows a link that opens one."""
        first, before = self._send("GET", "/window"), set(self._send("GET", "/window/handles"))
        self.click(selector, text)
        [opened] = _patiently(lambda: {*self._send("GET", "/window/handles")} - before, "a tab")
        self._send("POST", "/window", {"handle": opened})
        try:
            yield
        finally:
            self._send("DELETE", "/window")
            self._send("POST", "/window", {"handle": first})


def _patiently(attempt, what):
    """The driver refuses while a page loads, or when an element has just been redrawn."""
    refusals = []

    def tried():
        try:
            return attempt()
        except DriverError as error:
            refusals.append(error)

    try:
        return until(tried, PATIENCE)
    except AssertionError:
        raise AssertionError(f"Gave up on {what} {refusals[-1:]}") from None


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def opened(engine, home, closed_url):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command, capabilities = ENGINES[engine](port, closed_url)
    environment = {**os.environ, "HOME": str(home), "TMPDIR": str(home)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as driver:
        try:
            until(lambda: _listens(port), PATIENCE)
            browser = Browser(port, capabilities)
            yield browser
            with contextlib.suppress(DriverError, OSError):
                browser.quit()
        finally:
            os.killpg(driver.pid, signal.SIGTERM)
