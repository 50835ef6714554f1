"""The base classes of the API's views."""

from contextlib import ExitStack
from typing import Any, cast

from django.http import HttpRequest, HttpResponseBase
from rest_framework.request import Request
from rest_framework.views import APIView

from console.api.bodies import discard_body
from console.web.limits import TOKEN_RATES, rate_limiter
from tenants.context import tenant
from tenants.limits import TooMany
from tenants.models import Role, Token


class TenantView(APIView):
    """Runs inside the organisation that its token names, and answers only after that transaction has committed."""

    token_kind = Token.Kind.API
    role_to_read = Role.VIEWER
    role_to_write = Role.ADMIN

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._until_answered:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self._until_answered.enter_context(tenant(self.token.organisation_id))

    def check_throttles(self, request: Request) -> None:
        try:
            rate_limiter.count(TOKEN_RATES[self.token.kind], self.token.pk)
        except TooMany:
            discard_body(request)
            raise

    @property
    def token(self) -> Token:
        return cast(Token, self.request.auth)


class DownloadView(TenantView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Accept an `Accept` header that names the file's own type, although refusals are JSON."""
        return super().perform_content_negotiation(request, force=True)
