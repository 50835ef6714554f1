"""The guard, with a fake resolver and a fake transport: nothing is looked up, and nothing is connected to."""

import gzip
import socket
import threading
from contextlib import suppress
from ipaddress import ip_network

import pytest
import requests

from tenants import outbound
from tenants.outbound import DestinationRefused, ResponseTooLarge, guarded_session

PUBLIC = "93.184.216.34"
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1
    255.255.255.255 :: ::1 fe80::1 fc00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:a00:1
    64:ff9b::a00:1 64:ff9b:1::a00:1 2002:a00:1:: 2001::a00:1 2001:db8::1
""".split()  # noqa: SIM905


class FakeNetwork:
    """Each connection is one end of a socket pair, whose other end plays the next answer."""

    def __init__(self):
        self.names, self.answers = {}, []
        self.resolved, self.connected, self.received = [], [], []

    def getaddrinfo(self, host, port, *_, **__):
        self.resolved.append(host)
        if host not in self.names:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port)) for each in self.names[host]]

    def open_socket(self, family, address, seconds):
        self.connected.append(address)
        ours, theirs = socket.socketpair()
        threading.Thread(target=self._answer, args=[theirs, self.answers.pop(0) if self.answers else OK]).start()
        return ours

    def _answer(self, peer, answer):
        with peer, suppress(OSError):
            self.received.append(peer.recv(65536))
            for part in [answer] if isinstance(answer, bytes) else answer:
                peer.sendall(part)


@pytest.fixture
def network(monkeypatch, settings):
    settings.ALLOWED_NETWORKS = []
    fake = FakeNetwork()
    monkeypatch.setattr(socket, "getaddrinfo", fake.getaddrinfo)
    monkeypatch.setattr(outbound, "_open_socket", fake.open_socket)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("A real connection was attempted."))
    return fake


def test_no_socket_is_opened_for_an_address_that_is_not_public(network, subtests):
    for address in NOT_PUBLIC:
        network.names["hooks.test"] = [address]
        with subtests.test(address), pytest.raises(DestinationRefused, match="FLEETLENS_ALLOWED_NETWORKS"):
            guarded_session().post("https://hooks.test/")
    assert network.connected == []


def test_the_address_that_was_checked_is_the_one_connected_to(network, subtests):
    for address in (PUBLIC, "2606:2800:220:1::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"):
        network.names["hooks.test"] = ["10.0.0.1", address]
        with subtests.test(address):
            assert guarded_session().get("http://hooks.test:8080/in").text == "ok"
            assert network.connected.pop() == (address, 8080)
            assert (network.resolved.pop(), network.resolved, network.connected) == ("hooks.test", [], [])
            assert b"Host: hooks.test:8080\r\n" in network.received.pop()


def test_a_name_that_turns_private_is_refused_in_the_same_session(network):
    session = guarded_session()
    network.names["hooks.test"] = [PUBLIC]
    session.get("http://hooks.test/")
    network.names["hooks.test"] = ["127.0.0.1"]
    with pytest.raises(DestinationRefused):
        session.get("http://hooks.test/")
    assert network.connected == [(PUBLIC, 80)]


def test_the_operator_allows_a_network_and_no_other(network, settings):
    settings.ALLOWED_NETWORKS = [ip_network("10.1.0.0/16")]
    network.names = {"siem.test": ["10.1.2.3"], "other.test": ["10.2.2.3"]}
    assert guarded_session().get("http://siem.test/").ok
    with pytest.raises(DestinationRefused):
        guarded_session().get("http://other.test/")


def test_a_redirect_is_checked_too(network):
    network.names = {"hooks.test": [PUBLIC], "inside.test": ["10.0.0.1"]}
    network.answers = [b"HTTP/1.1 302 Found\r\nLocation: http://inside.test/\r\nContent-Length: 0\r\n\r\n"]
    with pytest.raises(DestinationRefused):
        guarded_session().get("http://hooks.test/")
    assert network.connected == [(PUBLIC, 80)]


def test_the_environment_lends_no_proxy_and_no_password(network, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine hooks.test login server password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    network.names["hooks.test"] = [PUBLIC]
    guarded_session().get("http://hooks.test/in")
    (request,) = network.received
    assert request.startswith(b"GET /in ")
    assert b"Authorization" not in request


def test_an_answer_is_bounded_once_unpacked(network):
    network.names["hooks.test"] = [PUBLIC]
    network.answers = [b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(bytes(2 * 1024 * 1024))]
    with pytest.raises(ResponseTooLarge):
        guarded_session().get("http://hooks.test/")


def test_a_server_that_drips_is_cut_off(network):
    def drip():
        yield b"HTTP/1.1 200 OK\r\n\r\n"
        while not threading.Event().wait(0.01):
            yield b"."

    network.names["hooks.test"] = [PUBLIC]
    network.answers = [drip()]
    with pytest.raises(requests.Timeout):
        guarded_session().get("http://hooks.test/", timeout=0.2)


def test_an_unknown_name_is_an_ordinary_connection_error(network):
    with pytest.raises(requests.ConnectionError, match="could not be resolved"):
        guarded_session().get("https://nowhere.test/")
