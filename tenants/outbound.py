"""The one way to reach an address that an organisation chose, which must not lead into the server's own network."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import IO, Any

import requests
from django.conf import settings
from requests.adapters import BaseAdapter, HTTPAdapter
from urllib3 import HTTPConnectionPool
from urllib3.util import parse_url

MAX_SECONDS = 10
#: Size of the answer to an outbound request, such as a webhook's.
MAX_RESPONSE_BYTES = 1024 * 1024

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# What `is_global` lets through in some releases of Python: protocol assignments (Teredo among them), 6to4 and its
# relays, documentation, and the address at which Azure serves each machine its own configuration.
_NOT_PUBLIC = [
    ip_network(each)
    for each in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")
]

# Its warning about a malformed answer quotes the whole address, which can be a secret.
logging.getLogger("urllib3.connection").setLevel(logging.ERROR)


class DestinationRefused(requests.ConnectionError):
    """The guard refused an address, and opened no socket.

    The message leaves out the address, which would map the server's network for a tenant.
    """

    def __init__(self) -> None:
        super().__init__(
            "The address is private, loopback or link-local. "
            "The server's operator can allow its network in FLEETLENS_ALLOWED_NETWORKS."
        )


class ResponseTooLarge(requests.RequestException):
    pass


def guarded_session() -> requests.Session:
    session = requests.Session()
    guard(session)
    return session


def guard(session: requests.Session) -> None:
    """Make a session check each request and redirect anew. Its `timeout` then bounds the whole exchange."""
    session.trust_env = False  # a proxy would resolve the name itself, and .netrc would lend the server's passwords
    session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
    session.max_redirects = 3
    for scheme in ("http://", "https://"):
        session.mount(scheme, _GuardedAdapter())


def download(
    url: str, file: IO[bytes], headers: dict[str, str], *, max_bytes: int, seconds: float
) -> requests.Response:
    """Fetch something large through the guard. If the status is 200, the body is in the file and not in the answer."""
    adapter = _DownloadAdapter(file, max_bytes, time.monotonic() + seconds)
    with guarded_session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, adapter)
        return session.get(url, headers=headers)


def is_allowed(address: IPv4Address | IPv6Address) -> bool:
    """Say whether an address is public, or in a network that the operator allows."""
    if isinstance(address, IPv6Address):
        address = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address
    if any(address in network for network in settings.ALLOWED_NETWORKS):
        return True
    is_unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return is_unicast and address.is_global and not any(address in network for network in _NOT_PUBLIC)


class _GuardedAdapter(BaseAdapter):
    def send(
        self,
        request: requests.PreparedRequest,
        stream: bool = False,
        timeout: Any = None,
        verify: Any = True,
        cert: Any = None,
        proxies: Any = None,
    ) -> requests.Response:
        seconds = self._seconds(timeout)
        deadline = time.monotonic() + seconds
        url = parse_url(request.url or "")
        port = url.port or (443 if url.scheme == "https" else 80)
        with (
            _connect((url.host or "").strip("[]"), port, min(deadline, time.monotonic() + MAX_SECONDS)) as connected,
            _cut_off(connected, deadline),
            closing(_OverSocket(connected)) as adapter,
            closing(adapter.send(request, stream=True, timeout=seconds, verify=verify, cert=cert)) as response,
        ):
            response._content = self._body(response)
            return response

    def close(self) -> None:
        """No connection outlives its request."""

    def _seconds(self, timeout: Any) -> float:
        return min(timeout, MAX_SECONDS) if isinstance(timeout, int | float) else MAX_SECONDS

    def _body(self, response: requests.Response) -> bytes:
        return _bounded_body(response)


class _DownloadAdapter(_GuardedAdapter):
    """Has one deadline for a request and all its redirects."""

    def __init__(self, file: IO[bytes], max_bytes: int, deadline: float) -> None:
        super().__init__()
        self.file, self.max_bytes, self.deadline = file, max_bytes, deadline

    def _seconds(self, timeout: Any) -> float:
        return _seconds_left(self.deadline)

    def _body(self, response: requests.Response) -> bytes:
        if response.status_code != requests.codes.ok:
            return _bounded_body(response)
        for chunk in response.iter_content(64 * 1024):
            if self.file.tell() + len(chunk) > self.max_bytes:
                raise ResponseTooLarge(f"The answer is larger than {self.max_bytes / 2**20:,.0f} MiB.")
            self.file.write(chunk)
        return b""


class _OverSocket(HTTPAdapter):
    """Speaks over a socket that is already connected, so nothing is resolved twice. TLS still verifies the name."""

    def __init__(self, connected: socket.socket) -> None:
        super().__init__()
        self.connected = connected

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> HTTPConnectionPool:
        pool = super().get_connection_with_tls_context(*args, **kwargs)
        usual: Any = pool.ConnectionCls
        pool.ConnectionCls = type(usual.__name__, (usual,), {"_new_conn": lambda _: self.connected.dup()})
        return pool


def _connect(host: str, port: int, deadline: float) -> socket.socket:
    candidates = [each for each in _resolve(host, port, deadline) if is_allowed(ip_address(each[1][0]))]
    if not candidates:
        raise DestinationRefused
    failure: OSError = TimeoutError()
    for tried, (family, address) in enumerate(candidates):
        # Only part of the time each, so that an address that never answers leaves time for the next.
        seconds = _seconds_left(deadline) / min(len(candidates) - tried, 2)
        try:
            return _open_socket(family, address, seconds)
        except OSError as error:
            failure = error
    if isinstance(failure, TimeoutError):
        raise requests.ConnectTimeout("No answer in time.") from failure
    raise requests.ConnectionError(f"Could not connect: {failure.strerror}.") from failure


def _resolve(host: str, port: int, deadline: float) -> list[tuple[socket.AddressFamily, Any]]:
    resolver = ThreadPoolExecutor(1)  # since getaddrinfo takes no timeout
    try:
        found = resolver.submit(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM).result(_seconds_left(deadline))
    except (socket.gaierror, TimeoutError, UnicodeError) as error:
        raise requests.ConnectionError("The host name could not be resolved.") from error
    finally:
        resolver.shutdown(wait=False)
    return [(family, address) for family, _, _, _, address in found]


def _open_socket(family: socket.AddressFamily, address: Any, seconds: float) -> socket.socket:
    opened = socket.socket(family, socket.SOCK_STREAM)
    try:
        opened.settimeout(seconds)
        opened.connect(address)
    except OSError:
        opened.close()
        raise
    opened.settimeout(MAX_SECONDS)
    return opened


@contextmanager
def _cut_off(connected: socket.socket, deadline: float) -> Iterator[None]:
    """Hang up at the deadline. A socket's own timeout restarts with each byte, so a server could drip for ever."""

    def hang_up() -> None:
        with suppress(OSError):
            connected.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(_seconds_left(deadline), hang_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        _seconds_left(deadline)  # a hang-up looks like the end of a body, or like any broken connection


def _seconds_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise requests.Timeout("No answer in time.")
    return left


def _bounded_body(response: requests.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(64 * 1024):
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            raise ResponseTooLarge("The answer is larger than 1 MiB.")
    return bytes(body)
