import socket

import pytest

from connectors import pages
from connectors.services import ProviderError
from tests.support.user import User

TEXT = "Dana said that the launch slips by two weeks."
PUBLIC = "93.184.216.34"


def test_the_trivial_and_the_repeated_are_not_kept(user):
    texts = (TEXT, f" {TEXT.replace(' ', '  ')}\r\n", "ok thanks", "test " * 50)
    statuses = [
        user.app.direct.run(1, "captures.create", {"source": "zoom", "text": text}).data["status"] for text in texts
    ]
    assert statuses == ["kept", "duplicate", "trivial", "trivial"]
    assert TEXT in user.ask("search slips")


def test_a_terminals_colours_are_no_part_of_a_log(user):
    coloured = "\x1b[2K\x1b[1;31mTimeout\x1b[0m while fetching the index"
    user.app.direct.run(1, "captures.create", {"source": "agent", "text": coloured})
    assert "Timeout while fetching the index" in user.ask("search timeout")


@pytest.fixture
def web(monkeypatch):
    """Names and sockets are made up, so nothing is connected to."""

    class Web:
        def __init__(self):
            self.names, self.responses, self.connected, self.peer, self.ends = {}, [], [], None, []

    class Wire(socket.socket):
        def getpeername(self):
            return fake_web.peer or fake_web.connected[-1], 80

    def connect(address, _seconds):
        fake_web.connected.append(address[0])
        ours, theirs = socket.socketpair()
        theirs.sendall(fake_web.responses.pop(0) if fake_web.responses else b"")
        fake_web.ends.append(theirs)
        return Wire(fileno=ours.detach())

    fake_web = Web()
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, port, type: [(0, 0, 0, "", (address, port)) for address in fake_web.names.get(host, [host])],
    )
    monkeypatch.setattr(socket, "create_connection", connect)
    fake_web.names["site.example"] = [PUBLIC]
    yield fake_web
    for end in fake_web.ends:
        end.close()


def http_response(body, head="200 OK\r\nContent-Type: text/html; charset=utf-8"):
    return f"HTTP/1.1 {head}\r\nContent-Length: {len(body.encode())}\r\n\r\n{body}".encode()


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.0.0.1",
        "192.168.1.1",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "fe80::1%1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_a_private_address_is_refused_even_after_a_redirect(web, address):
    web.names["inner.example"] = [PUBLIC, address]
    web.responses = [http_response("", "302 Found\r\nLocation: http://inner.example/")]
    with pytest.raises(ProviderError, match="not a public address"):
        pages.fetch("http://site.example/")
    assert web.connected == [PUBLIC]


def test_where_the_connection_ends_up_is_checked_too(web):
    web.peer = "10.0.0.1"
    with pytest.raises(ProviderError, match="not a public address"):
        pages.fetch("http://site.example/")
    assert web.ends[0].recv(100) == b""


def test_a_page_is_cut_off_at_its_limits(web, monkeypatch):
    monkeypatch.setattr(pages, "_MAX_BYTES", 10)
    monkeypatch.setattr(pages, "_TIMEOUT_SECONDS", 0.2)
    web.responses = [http_response("0123456789abcdef")]
    assert pages.fetch("http://site.example/").text == "0123456789"
    with pytest.raises(ProviderError, match="cannot be reached"):
        pages.fetch("http://site.example/")


def test_a_saved_link_gains_its_title_and_text(web):
    user = User(reads_links=True)
    web.responses = [
        http_response("<title>Café guide</title><nav>Menu</nav><main><p>Try the canelés.<script>x()</script></main>")
    ] * 2
    user.ask("http://site.example/a", "save http://site.example/b as Mine")
    assert user.kept("links") == ["Café guide", "Mine"]
    assert (len(user.say("search canelés").message.about), user.say("search menu").message.about) == (2, ())
    assert "Undone" in user.ask("undo")
