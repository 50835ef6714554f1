"""The product's settings, addresses and web server, with one view more: the bare view."""

import socket
import sys

from console.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.fleet.urls"

if __name__ == "__main__":
    import django

    django.setup()
    from console.commands.serve.web_server import run_web_server

    run_web_server(socket.create_server(("127.0.0.1", int(sys.argv[1]))))
