"""What a provider says about a person, and whether that shows the email address to be theirs."""

from urllib.parse import urlsplit

import msgspec

from tenants.models import IdentityProvider

GOOGLE_HOST = "accounts.google.com"
# With those below them: the global cloud, the national ones, External ID, and the issuers of version 1 tokens.
ENTRA_HOSTS = (
    *("login.microsoftonline.com", "login.microsoftonline.us", "login.partner.microsoftonline.cn"),
    *("ciamlogin.com", "sts.windows.net", "sts.chinacloudapi.cn"),
)

_OR_TRUST = "If nobody can choose their own address there, an admin can trust unverified addresses under Sign-in."


class Claims(msgspec.Struct):
    """The claims that we read from an ID token or from the userinfo endpoint."""

    sub: str
    email: str | None = None
    email_verified: bool | str | None = None  # Cognito sends a string, and Entra ID nothing
    # Entra ID's: whether the owner of the address's domain is verified.
    xms_edov: object = None
    # Google's: the Workspace domain that the account belongs to.
    hd: object = None


def needs_user_information(provider: IdentityProvider, claims: Claims) -> bool:
    """Say whether to ask the userinfo endpoint. Okta's ID token has the address, but not `email_verified`."""
    if not claims.email:
        return True
    return claims.email_verified is None and not (provider.trusts_unverified_email or _is_entra(provider))


def doubt_about_email(provider: IdentityProvider, claims: Claims) -> str:
    """Return why the address may be someone else's, or "" if nothing says so."""
    if not claims.email:
        return ""
    if urlsplit(provider.issuer).hostname == GOOGLE_HOST:
        return _doubt_at_google(claims.email, claims)
    if provider.trusts_unverified_email:
        return ""
    if _is_entra(provider) and claims.xms_edov is None:
        return f"Entra ID did not send “xms_edov”. Add that optional claim to the application's ID token. {_OR_TRUST}"
    verified = claims.xms_edov if _is_entra(provider) else claims.email_verified
    if verified is None or _is_true(verified):
        return ""
    return f"The provider says that your address is not verified. {_OR_TRUST}"


def _doubt_at_google(email: str, claims: Claims) -> str:
    """Accept only Gmail and Workspace addresses, whatever the admin trusts.

    Anyone can open a Google account under any address, and keeps the account after losing the address.
    """
    if email.lower().endswith("@gmail.com") or (claims.hd and _is_true(claims.email_verified)):
        return ""
    return "Google does not vouch for your address. Sign in with a Google Workspace or Gmail account."


def _is_entra(provider: IdentityProvider) -> bool:
    return f".{urlsplit(provider.issuer).hostname}".endswith(tuple(f".{host}" for host in ENTRA_HOSTS))


def _is_true(claim: object) -> bool:
    return str(claim).lower() in ("true", "1")
