"""Loopback stand-ins for what lies between a laptop and the console: a company's authority and its proxy."""

import select
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, StreamRequestHandler, ThreadingTCPServer

NEW_CERTIFICATE = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"


@contextmanager
def serving(server):
    server.daemon_threads = True
    server.port = server.server_address[1]
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def company_authority(folder):
    """Writes ca.pem, and returns a server's context with a certificate from it for 127.0.0.1."""
    for options in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=console -keyout console.key -out console.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{NEW_CERTIFICATE} {options}".split(), cwd=folder, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "console.pem", folder / "console.key")
    return context


def tls_in_front_of(port, context):
    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), context.wrap_socket(self.request, server_side=True) as client:
                _relay(client, port)

    return serving(ThreadingTCPServer(("127.0.0.1", 0), Handler))


def proxy_to(port):
    """Tunnels to that one port, whatever is asked. `heads` has each request, and `status` is what it answers."""

    class Handler(StreamRequestHandler):
        def handle(self):
            server.heads.append(b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n")).decode())
            self.wfile.write(f"HTTP/1.0 {server.status} As configured\r\n\r\n".encode())
            if server.status == 200:
                _relay(self.request, port)

    server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.heads, server.status = [], 200
    return serving(server)


def _relay(client, port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as upstream:
        other = {client: upstream, upstream: client}
        while True:
            source = select.select(list(other), [], [])[0][0]
            data = source.recv(65536)
            if not data:
                return
            other[source].sendall(data)
