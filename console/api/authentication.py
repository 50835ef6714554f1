"""Who is calling the API, and whether their token may."""

from typing import Any

from rest_framework.authentication import BaseAuthentication, get_authorization_header
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from tenants.models import Role, Token
from tenants.tokens import find_token


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Token]:
        match get_authorization_header(request).split():
            case []:
                raise NotAuthenticated("Send a token, as `Authorization: Bearer TOKEN`.")
            case [scheme, secret] if scheme.lower() == b"bearer":
                return None, find_token(secret.decode(errors="replace"))
            case _:
                raise AuthenticationFailed("The Authorization header must read `Bearer TOKEN`.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenPermission(BasePermission):
    """Requires the kind of token that a view names and, of an API token, the role."""

    def has_permission(self, request: Request, view: Any) -> bool:
        token = view.token
        if token.kind != view.token_kind:
            wanted, given = view.token_kind.label, token.get_kind_display()
            raise PermissionDenied(f"This route takes a token of the kind {wanted}, not {given}.")
        needed = view.role_to_read if request.method in SAFE_METHODS else view.role_to_write
        if token.kind == Token.Kind.API and not Role(token.role).includes(needed):
            raise PermissionDenied(f"This needs the role {needed}, and the token has {token.role}.")
        return True
