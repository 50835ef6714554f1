"""An OpenID Connect provider on loopback that lets anyone be anyone, but holds a client to the protocol.

It shares no code with Authlib, so the two check each other. oidc-provider-mock needs an older Authlib than ours.
"""

import hashlib
import json
import secrets
import time
from base64 import b64decode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

DISCOVERY = "/.well-known/openid-configuration"

_FORM = b'<link rel="icon" href="data:,"><form method="post"><input name="sub"><button>Authorize</button></form>'


class Answer(NamedTuple):
    status: int
    body: object = b""
    location: str = ""


class MockProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.configuration = {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "jwks_uri": f"{self.issuer}/jwks",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "token_endpoint_auth_methods_supported": ["client_secret_basic"],
        }
        self.users = {}  # claims, by subject
        self.answers = {}  # by path, what it says in place of its own answer
        self._clients, self._codes, self._access_tokens = {}, {}, {}

    def register(self, redirect_uri):
        """Return what an admin enters in the console. The secret has characters that must be escaped."""
        client_id, secret = secrets.token_hex(8), f"{secrets.token_hex(16)}+/:%~"
        self._clients[client_id] = {"secret": secret, "redirect_uri": redirect_uri}
        return {"issuer": self.issuer, "client_id": client_id, "client_secret": secret}

    def authorise(self, url, subject):
        """Return the address to which a browser is sent back, once it has signed in at `url`."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert asked["redirect_uri"] == self._clients[asked["client_id"]]["redirect_uri"]
        assert (asked["response_type"], asked["scope"]) == ("code", "openid email")
        assert asked["code_challenge_method"] == "S256"
        code = secrets.token_urlsafe()
        self._codes[code] = asked, subject
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def answer(self, url, form, authorization):
        match urlsplit(url).path:
            case path if path in self.answers:
                return self.answers[path]
            case path if path == DISCOVERY:
                return Answer(200, self.configuration)
            case "/authorize":
                return Answer(302, location=self.authorise(url, form["sub"])) if form else Answer(200, _FORM)
            case "/token":
                return self._redeem(form, authorization)
            case "/jwks":
                return Answer(200, {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)]})
            case "/userinfo":
                return Answer(200, self._access_tokens[authorization.removeprefix("Bearer ")])
        return Answer(404)

    def _redeem(self, form, authorization):
        asked, subject = self._codes.pop(form["code"])
        if "client_secret_basic" in self.configuration["token_endpoint_auth_methods_supported"]:
            login = [unquote_plus(each) for each in b64decode(authorization.removeprefix("Basic ")).decode().split(":")]
        else:
            login = [form.get("client_id"), form.get("client_secret")]
        if login != [asked["client_id"], self._clients[asked["client_id"]]["secret"]]:
            return Answer(401, {"error": "invalid_client"})
        challenge = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=").decode()
        if (challenge, form["redirect_uri"]) != (asked["code_challenge"], asked["redirect_uri"]):
            return Answer(400, {"error": "invalid_grant"})
        access_token, now = secrets.token_urlsafe(), int(time.time())
        claims = self._access_tokens[access_token] = {"sub": subject, **self.users[subject]}
        terms = {"iss": self.issuer, "aud": asked["client_id"], "iat": now, "exp": now + 60, "nonce": asked["nonce"]}
        id_token = jwt.encode(claims | terms, self.key, "RS256")
        return Answer(200, {"token_type": "Bearer", "access_token": access_token, "id_token": id_token})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        status, body, location = self.server.answer(self.path, form, self.headers.get("Authorization", ""))
        is_page = isinstance(body, bytes)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(body if is_page else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def mock_provider():
    with MockProvider() as provider:
        Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
