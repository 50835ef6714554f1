"""Addresses, proxies and a company's certificate authority."""

import shutil
import socket

import pytest

from tests.support.network import company_authority, proxy_to, tls_in_front_of


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make certificates")
class TestCompanyNetwork:
    @pytest.fixture
    def https(self, console, tmp_path):
        with tls_in_front_of(console.port, company_authority(tmp_path)) as front:
            console.url = f"https://127.0.0.1:{front.port}"
            yield front

    @pytest.fixture
    def proxy(self, https):
        with proxy_to(https.port) as proxy:
            proxy.url = f"http://ada:p%40ss@127.0.0.1:{proxy.port}"
            yield proxy

    def test_its_authority_is_trusted_once_named(self, https, run, enrol, console, tmp_path, monkeypatch, waits):
        assert "is not trusted" in enrol()
        assert (console.calls, waits) == ([], [])
        monkeypatch.chdir(tmp_path)
        assert enrol("--ca-file", "ca.pem").startswith("Reported 2 tools to https://")
        monkeypatch.chdir(tmp_path / "home")
        assert run().startswith("Reported")
        assert "is not trusted" in run("--ca-file", "")

    def test_a_certificate_for_another_name_is_refused(self, https, run, console, tmp_path):
        args = "--server", f"https://localhost:{https.port}", "--enrol-token", "shared"
        assert "is not trusted: Hostname mismatch" in run(*args, "--ca-file", tmp_path / "ca.pem")

    @pytest.mark.parametrize(("name", "message"), [("gone.pem", "Cannot read"), ("ca.key", "holds no certificate")])
    def test_an_unfit_authority_file_is_named(self, https, enrol, tmp_path, name, message):
        assert message in enrol("--ca-file", tmp_path / name)

    def test_a_proxy_is_remembered_and_sees_no_token(self, proxy, https, run, enrol, tmp_path, monkeypatch):
        monkeypatch.setenv("no_proxy", "*")
        enrol("--proxy", proxy.url, "--ca-file", tmp_path / "ca.pem")
        assert run().startswith("Reported")
        (head,) = set(proxy.heads)
        assert head.startswith(f"CONNECT 127.0.0.1:{https.port} ")
        assert (len(proxy.heads), "Basic YWRhOnBAc3M=" in head, "Bearer" in head) == (9, True, False)

        run("--proxy", "")
        run()
        assert len(proxy.heads) == 9

    def test_a_proxy_that_refuses_is_asked_once_and_not_remembered(self, proxy, run, enrol, tmp_path):
        enrol("--ca-file", tmp_path / "ca.pem")
        proxy.status = 407
        refusal = run("--proxy", proxy.url)
        assert (f"through the proxy 127.0.0.1:{proxy.port}" in refusal, "ada" in refusal) == (True, False)
        assert (run().startswith("Reported"), len(proxy.heads)) == (True, 1)


def test_plain_http_goes_through_no_proxy(enrol, console):
    with proxy_to(console.port) as proxy:
        assert enrol("--proxy", f"http://127.0.0.1:{proxy.port}").startswith("Reported")
    assert proxy.heads == []


@pytest.mark.parametrize(
    "proxy",
    [
        *("socks5://127.0.0.1:1", "127.0.0.1:1", "http://", "http://127.0.0.1", "http://u:hunter2@127.0.0.1:x"),
        *(f"http://hunter2:12{mark}3@127.0.0.1:1" for mark in "/?#"),
    ],
)
def test_an_unfit_proxy_is_refused_without_showing_it(enrol, console, proxy):
    refusal = enrol("--proxy", proxy)
    assert ("A proxy's address looks like" in refusal, "hunter2" in refusal, console.calls) == (True, False, [])


@pytest.mark.parametrize(
    ("address", "message"),
    [("http://console.invalid", "Use https"), ("console.invalid", "such as"), ("https://console.invalid:x", "such as")],
)
def test_an_unfit_address_is_refused_before_any_connection(run, monkeypatch, address, message):
    monkeypatch.delattr(socket, "create_connection")
    assert message in run("--server", address, "--enrol-token", "shared")
