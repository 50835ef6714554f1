"""Single sign-on by OpenID Connect's authorisation code flow, with PKCE and a nonce.

Authlib speaks the protocol, through the outbound guard. PyJWT verifies the ID token, since Authlib refuses valid ones,
such as a token with a certificate in its header. allauth's provider does not serve: it signs in to the whole account,
where a provider may open only its own organisation, and it sends no nonce.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import jwt
import msgspec
import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client.errors import MismatchingIssuerError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.views.decorators.debug import sensitive_variables

from console.sign_in.claims import Claims, doubt_about_email, needs_user_information
from console.web.links import server_url
from tenants.models import IdentityProvider
from tenants.outbound import DestinationRefused, guard
from tenants.sealing import unseal
from tenants.sign_in import DISCOVERY_PATH, ProviderIdentity, is_safe_address

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_CLOCK_SKEW_SECONDS = 60


@dataclass(frozen=True)
class AuthorisationRequest:
    """What a browser's session remembers while it is away at the provider."""

    redirect_uri: str
    state: str
    nonce: str
    verifier: str


def redirect_uri(request: HttpRequest, slug: str) -> str:
    """Return an organisation's own callback address, so that no provider's answer can be passed off as another's."""
    return server_url(request) + reverse("sso_callback", args=[slug])


def start_authorisation(provider: IdentityProvider, callback: str) -> tuple[str, AuthorisationRequest]:
    """Return the address to send the browser to, and what to remember until it comes back."""
    started = _client_for(provider).create_authorization_url(callback)
    return started["url"], AuthorisationRequest(callback, started["state"], started["nonce"], started["code_verifier"])


@sensitive_variables()
def identify(provider: IdentityProvider, started: AuthorisationRequest, code: str) -> ProviderIdentity:
    """Redeem the code that the browser brought back, and return whom the provider vouches for."""
    client = _client_for(provider)
    client.client_secret = unseal(provider.sealed_secret)
    with _asking_for("tokens"):
        token = client.fetch_access_token(started.redirect_uri, code=code, code_verifier=started.verifier)
        tokens = {name: token[name] for name in ("id_token", "access_token")}
    claims = _id_token_claims(client, tokens["id_token"], started.nonce)
    if client.server_metadata.get("userinfo_endpoint") and needs_user_information(provider, claims):
        try:
            claims = _with_user_information(client, tokens, claims)
        except ValidationError as error:
            # Not raised: a member who is already linked needs no address.
            return ProviderIdentity(claims.sub, claims.email or "", doubt=error.messages[0])
    return ProviderIdentity(claims.sub, claims.email or "", doubt=doubt_about_email(provider, claims))


def _client_for(provider: IdentityProvider) -> DjangoOAuth2App:
    client = DjangoOAuth2App(
        DjangoIntegration("sso"),
        client_id=provider.client_id,
        server_metadata_url=provider.issuer.rstrip("/") + DISCOVERY_PATH,
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
    )
    client.client_cls = _GuardedSession
    with _asking_for("configuration"):
        metadata = client.load_server_metadata()
        endpoints = [metadata[name] for name in ("authorization_endpoint", "token_endpoint", "jwks_uri")]
        if not all(map(is_safe_address, [*endpoints, *filter(None, [metadata.get("userinfo_endpoint")])])):
            raise ValidationError("The provider's configuration names an address that is not https://.")
        methods = metadata.get("token_endpoint_auth_methods_supported", [])
        if "client_secret_post" in methods and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return client


def _id_token_claims(client: DjangoOAuth2App, id_token: str, nonce: str) -> Claims:
    with _asking_for("keys"):
        published = msgspec.convert(client.fetch_jwk_set(force=True)["keys"], list[dict[str, Any]])
    try:
        claims = jwt.decode(
            id_token,
            _signing_key(published, jwt.get_unverified_header(id_token)),
            _ALGORITHMS,
            {"require": ["exp", "iat", "sub"]},
            audience=client.client_id,
            issuer=client.server_metadata["issuer"],
            leeway=_CLOCK_SKEW_SECONDS,
        )
        if claims.get("nonce") != nonce or claims.get("azp", client.client_id) != client.client_id:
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


def _with_user_information(client: DjangoOAuth2App, tokens: dict[str, str], claims: Claims) -> Claims:
    with _asking_for("user information"):
        user = msgspec.convert(client.userinfo(token=tokens), Claims)
    if user.sub != claims.sub:
        raise ValidationError("The provider's user information is about someone else than its ID token.")
    if claims.email and user.email and user.email.lower() != claims.email.lower():
        raise ValidationError("The provider's user information has another address than its ID token.")
    return msgspec.structs.replace(claims, email=claims.email or user.email, email_verified=user.email_verified)


class _GuardedSession(OAuth2Session):
    """Authlib's session behind the outbound guard. It follows no redirect, which could lead away from HTTPS."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        guard(self)

    def send(self, request: requests.PreparedRequest, **kwargs: Any) -> requests.Response:
        response = super().send(request, **kwargs | {"allow_redirects": False})
        if response.status_code != 200:
            raise requests.HTTPError(response=response)
        return response

    def parse_response_token(self, response: requests.Response) -> Any:
        """Return the tokens as they came. Authlib would fail on members that we do not read, such as a null `error`."""
        return response.json()


@contextmanager
def _asking_for(what: str) -> Iterator[None]:
    """Turn a failed exchange into a message for anyone to see. It quotes neither side, which may hold secrets."""
    not_oidc = f"The provider's answer, when asked for its {what}, is not OpenID Connect."
    try:
        yield
    except DestinationRefused as error:
        raise ValidationError(f"The provider was not asked for its {what}. {error}") from None
    except requests.JSONDecodeError:
        raise ValidationError(not_oidc) from None
    except requests.RequestException as error:
        if (answer := error.response) is None:
            raise ValidationError(f"The provider could not be asked for its {what} ({type(error).__name__}).") from None
        hint = " Check the client id and secret." if b"invalid_client" in answer.content else ""
        raise ValidationError(f"The provider answered {answer.status_code} when asked for its {what}.{hint}") from None
    except MismatchingIssuerError as error:
        both_issuers = error.description.partition(" If ")[0][:800]  # the rest is advice for a programmer
        raise ValidationError(f"The provider names another issuer. {both_issuers}") from None
    # Authlib lets the built-in errors through for JSON of another shape.
    except (AuthlibBaseError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise ValidationError(not_oidc) from None
