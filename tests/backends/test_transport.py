import socket
import threading

import pytest

from local_llm_bench.backends import connections, transport
from local_llm_bench.backends.transport import (
    ConnectionLostError,
    ServerError,
    Transport,
    error_text,
    parse_address,
)
from local_llm_bench.base.errors import InputError, NoServerError
from tests.support.fake_ollama import Reply
from tests.support.programs import play, until


@pytest.mark.parametrize(
    ("given", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        ("http://box", "http://box:80"),
        ("https://box", "https://box:443"),
        ("box:1/ollama/", "http://box:1/ollama"),
        (":9", "http://127.0.0.1:9"),
        ("0.0.0.0:9", "http://127.0.0.1:9"),
        ("::", "http://[::1]:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::1]:9", "http://[::1]:9"),
        (' "localhost:9/" ', "http://localhost:9"),
    ],
)
def test_addresses_are_read_as_ollama_reads_them(given, url):
    assert parse_address(given).url == url


@pytest.mark.parametrize("given", ["ftp://box", "box:port", "box:70000", "a b", "11434", "box/é"])
def test_a_bad_address_is_named(given):
    with pytest.raises(InputError, match=given):
        parse_address(given)


def test_a_password_in_an_address_is_not_echoed():
    with pytest.raises(InputError) as caught:
        parse_address("http://me:secret@box")
    assert "secret" not in str(caught.value)


def test_only_loopback_is_local():
    local = [parse_address(host).is_local for host in ("localhost", "127.0.0.2", "::1", "box")]
    assert local == [True, True, True, False]


@pytest.mark.parametrize(
    "error", ["full", {"error": "full"}, {"error": {"message": "full"}}, '{"error": "full"}']
)
def test_a_servers_words_are_found_in_any_wrapping(error):
    assert error_text(error) == "full"


def test_a_connection_error_names_the_url(closed_url):
    with pytest.raises(NoServerError, match=closed_url):
        Transport(parse_address(closed_url)).json("/api/version")


def test_proxies_are_bypassed(fake, closed_url, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, closed_url)
    assert play(fake).answers == {"tiny:1b": "Hello from the fake."}


def test_a_stalled_reply_fails_after_the_idle_timeout(fake, monkeypatch):
    monkeypatch.setattr(transport, "IDLE_TIMEOUT", 0.2)
    fake.reply = lambda body: Reply("one two", hold=threading.Event())
    (call,) = play(fake).calls
    assert (call.finish, call.text.strip()) == ("failed", "one")
    assert "stopped answering" in call.error


def answered_with(*pieces):
    """The lines that a transport reads from a server that sends these bytes."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def serve():
            with listener.accept()[0] as connection:
                connection.recv(65536)
                for piece in pieces:
                    connection.sendall(piece)

        threading.Thread(target=serve, daemon=True).start()
        return list(Transport(parse_address(f":{listener.getsockname()[1]}")).lines("/", None))


def test_lines_survive_being_split_inside_a_character():
    text = "é\u2028✓\nlast".encode()
    chunks = [b"1\r\n%c\r\n" % byte for byte in text]
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert answered_with(head, *chunks, b"0\r\n\r\n") == text.split(b"\n")


def test_a_body_shorter_than_promised_is_a_lost_connection():
    with pytest.raises(ConnectionLostError):
        answered_with(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}\n")


def test_a_bare_403_is_explained():
    with pytest.raises(ServerError, match="only accepts the host names"):
        answered_with(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


def test_one_connection_serves_a_whole_job(fake):
    ports = set()
    fake.reply = lambda body: ports.update(c.getpeername() for c in fake._connections) or "4"
    assert len(play(fake, "tiny:1b,mid:3b,big:8b").answers) == 3
    assert len(ports) == 1


def test_a_kept_connection_that_the_server_closed_costs_nothing(fake):
    http = Transport(parse_address(fake.url))
    http.json("/api/version")
    for connection in list(fake._connections):
        connection.shutdown(socket.SHUT_RDWR)
    assert http.json("/api/version") == {"version": "0.24.0"}
    assert len(fake.seen) == 2


def test_a_reply_that_is_left_half_read_closes_its_connection(fake):
    http, hold = Transport(parse_address(fake.url)), threading.Event()
    fake.reply = lambda body: Reply("one two", hold=hold)
    lines = http.lines("/api/chat", {"model": "tiny:1b", "messages": [{"content": "Hi"}]})
    next(lines)
    lines.close()
    hold.set()
    until(lambda: not fake._connections)
    assert http.json("/api/version") == {"version": "0.24.0"}


def test_localhost_is_tried_over_ipv4_first(fake, monkeypatch):
    tried, real = [], socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda *a: tried.append(a[0][0]) or real(*a))
    Transport(parse_address(fake.url.replace("127.0.0.1", "localhost"))).json("/api/version")
    assert tried == ["127.0.0.1"]


def test_localhost_falls_back_on_ipv6_and_remembers_it(fake, closed_url, monkeypatch):
    tried, real, ours = [], socket.create_connection, parse_address(fake.url)

    def only_on_ipv6(place, timeout):
        tried.append(place[0])
        port = ours.port if place[0] == "::1" else parse_address(closed_url).port
        return real(("127.0.0.1", port), timeout)

    monkeypatch.setattr(socket, "create_connection", only_on_ipv6)
    monkeypatch.setattr(connections, "_localhost", {})
    for _ in range(2):
        connections.connect(("http", "localhost", ours.port)).close()
    assert tried == ["127.0.0.1", "::1", "::1"]


def test_a_silent_server_is_waited_for_in_slices(fake):
    """Only between them does Windows run a handler for Ctrl-C."""
    fake.reply, silences = lambda body: Reply("late", delay=0.45), []
    body = {"model": "tiny:1b", "messages": [{"content": "Hi"}]}
    with connections.watching_silence(lambda seconds, begun: silences.append(seconds)):
        assert b"late" in next(Transport(parse_address(fake.url)).lines("/api/chat", body))
    assert silences[:2] == [0.1, 0.2]
