"""Calling the server over HTTP, as scanners, programs and browsers do."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, RemoteDisconnected
from typing import Any, TypeVar

CONCURRENT_CALLERS = 4

T = TypeVar("T")
R = TypeVar("R")


class BenchmarkClient:
    def __init__(self, port: int, api_token: str, cookie: str) -> None:
        self.port, self.api_token, self.cookie = port, api_token, cookie
        self._local = threading.local()

    def send(self, method: str, path: str, body: bytes = b"", token: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {token or self.api_token}", "Content-Type": "application/json"}
        headers |= {"Cookie": self.cookie} if path.startswith("/o/") else {}
        if not hasattr(self._local, "connection"):
            self._local.connection = HTTPConnection("127.0.0.1", self.port)
        connection = self._local.connection
        try:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
        except (RemoteDisconnected, ConnectionError):  # the server closes an idle connection
            connection.close()
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
        content: bytes = answer.read()
        if answer.status >= 400:
            raise RuntimeError(f"{method} {path} gave {answer.status}: {content[:300]!r}")
        return content

    def api(self, path: str, body: object = None, method: str = "", token: str = "") -> Any:
        data = b"" if body is None else json.dumps(body).encode()
        return json.loads(self.send(method or ("POST" if data else "GET"), f"/api/v1{path}", data, token))

    def wait_until_settled(self, meanwhile: Callable[[int], object] = lambda pending: None) -> None:
        while (risk := self.api("/risk"))["pending"]:
            if risk["failed"]:
                raise RuntimeError("A job has failed for good. See worker.log.")
            meanwhile(risk["pending"])
            time.sleep(1)


def for_each(call: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(CONCURRENT_CALLERS) as pool:
        return list(pool.map(call, items))
