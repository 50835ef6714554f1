"""OpenID Connect's authorisation code flow, with PKCE and a nonce.

Not allauth's client, which signs in to the whole account, and sends no nonce.
"""

import hashlib
import secrets
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlencode

import jwt
import msgspec
import requests
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.views.decorators.debug import sensitive_variables

from console.sign_in.claims import Claims, doubt_about_email, needs_user_information
from console.web.links import server_url
from tenants.models import IdentityProvider
from tenants.outbound import DestinationRefused, guarded_session
from tenants.sealing import unseal
from tenants.sign_in import DISCOVERY_PATH, ProviderIdentity, is_safe_address

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_CLOCK_SKEW_SECONDS = 60

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Attempt:
    """What a browser's session remembers while it is away at the provider."""

    redirect_uri: str
    state: str = field(default_factory=secrets.token_urlsafe)
    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=secrets.token_urlsafe)


class _Metadata(msgspec.Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] = msgspec.field(default_factory=list)


class _Tokens(msgspec.Struct):
    id_token: str
    access_token: str


class _Keys(msgspec.Struct):
    keys: list[dict[str, Any]]


def redirect_uri(request: HttpRequest, slug: str) -> str:
    """One for each organisation, so that no provider's answer can be passed off as another's."""
    return server_url(request) + reverse("sso_callback", args=[slug])


def authorisation_url(provider: IdentityProvider, attempt: Attempt) -> str:
    endpoint = _discover(provider).authorization_endpoint
    query = {
        "response_type": "code",
        "scope": "openid email",
        "client_id": provider.client_id,
        "redirect_uri": attempt.redirect_uri,
        "state": attempt.state,
        "nonce": attempt.nonce,
        "code_challenge": urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest()).rstrip(b"="),
        "code_challenge_method": "S256",
    }
    return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"


@sensitive_variables()
def identify(provider: IdentityProvider, attempt: Attempt, code: str) -> ProviderIdentity:
    metadata = _discover(provider)
    tokens = _redeem(provider, metadata, attempt, code)
    claims = _verify(provider, metadata, attempt, tokens.id_token)
    if metadata.userinfo_endpoint and needs_user_information(provider, claims):
        try:
            claims = _with_user_information(claims, metadata.userinfo_endpoint, tokens.access_token)
        except ValidationError as error:
            # Not raised: a member who is already linked needs no address.
            return ProviderIdentity(claims.sub, claims.email or "", doubt=error.messages[0])
    return ProviderIdentity(claims.sub, claims.email or "", doubt=doubt_about_email(provider, claims))


@sensitive_variables()
def _with_user_information(claims: Claims, endpoint: str, access_token: str) -> Claims:
    told = _fetch("user information", Claims, "GET", endpoint, headers={"Authorization": f"Bearer {access_token}"})
    if told.sub != claims.sub:
        raise ValidationError("The provider's user information is about someone else than its ID token.")
    if claims.email and told.email and told.email.lower() != claims.email.lower():
        raise ValidationError("The provider's user information has another address than its ID token.")
    return msgspec.structs.replace(claims, email=claims.email or told.email, email_verified=told.email_verified)


def _discover(provider: IdentityProvider) -> _Metadata:
    metadata = _fetch("configuration", _Metadata, "GET", provider.issuer.rstrip("/") + DISCOVERY_PATH)
    if metadata.issuer.rstrip("/") != provider.issuer.rstrip("/"):
        raise ValidationError(f"The provider calls itself {metadata.issuer[:200]}, not {provider.issuer}.")
    endpoints = metadata.authorization_endpoint, metadata.token_endpoint, metadata.jwks_uri, metadata.userinfo_endpoint
    if not all(is_safe_address(endpoint) for endpoint in endpoints if endpoint is not None):
        raise ValidationError("The provider's configuration names an address that is not https://.")
    return metadata


def _redeem(provider: IdentityProvider, metadata: _Metadata, attempt: Attempt, code: str) -> _Tokens:
    secret, methods = unseal(provider.sealed_secret), metadata.token_endpoint_auth_methods_supported
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": attempt.redirect_uri,
        "code_verifier": attempt.verifier,
    }
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        form |= {"client_id": provider.client_id, "client_secret": secret}
        return _fetch("tokens", _Tokens, "POST", metadata.token_endpoint, data=form)
    basic = quote_plus(provider.client_id), quote_plus(secret)  # RFC 6749, 2.3.1
    return _fetch("tokens", _Tokens, "POST", metadata.token_endpoint, data=form, auth=basic)


def _verify(provider: IdentityProvider, metadata: _Metadata, attempt: Attempt, id_token: str) -> Claims:
    published = _fetch("keys", _Keys, "GET", metadata.jwks_uri).keys
    try:
        claims = jwt.decode(
            id_token,
            _signing_key(published, jwt.get_unverified_header(id_token)),
            _ALGORITHMS,
            {"require": ["exp", "iat", "sub"]},
            audience=provider.client_id,
            issuer=metadata.issuer,
            leeway=_CLOCK_SKEW_SECONDS,
        )
        if claims.get("nonce") != attempt.nonce or claims.get("azp", provider.client_id) != provider.client_id:
            raise jwt.InvalidTokenError("It was issued for another sign-in")
        return msgspec.convert(claims, Claims)
    except (jwt.PyJWTError, ValueError, TypeError) as error:
        raise ValidationError(f"The provider's ID token was refused. {str(error)[:200]}.") from None


def _signing_key(published: list[dict[str, Any]], header: dict[str, Any]) -> jwt.PyJWK:
    if header.get("alg") not in _ALGORITHMS:
        raise jwt.InvalidAlgorithmError("It is not signed with a public key")
    keys = [key for key in published if key.get("use", "sig") == "sig" and header.get("kid") in (None, key.get("kid"))]
    if len(keys) != 1:
        raise jwt.InvalidKeyError("Its key is not among those published")
    return jwt.PyJWK(keys[0], header["alg"])


def _fetch(what: str, shape: type[_Answer], method: str, url: str, **options: Any) -> _Answer:
    """Errors quote neither the request nor the answer, which may hold secrets, and are shown to anyone."""
    try:
        with guarded_session() as session:
            answer = session.request(method, url, allow_redirects=False, **options)
    except DestinationRefused as error:
        raise ValidationError(f"The provider was not asked for its {what}. {error}") from None
    except (requests.RequestException, ValueError) as error:
        raise ValidationError(f"The provider could not be asked for its {what} ({type(error).__name__}).") from None
    if answer.status_code != 200:
        raise ValidationError(f"The provider answered {answer.status_code} when asked for its {what}.{_hint(answer)}")
    try:
        return msgspec.json.decode(answer.content, type=shape)
    except (ValueError, RecursionError):
        raise ValidationError(f"The provider's answer, when asked for its {what}, is not OpenID Connect.") from None


def _hint(answer: requests.Response) -> str:
    return " Check the client id and secret." if b"invalid_client" in answer.content else ""
