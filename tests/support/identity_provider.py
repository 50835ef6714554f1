"""oidc-provider-mock: an OpenID Connect provider on loopback that lets anyone be anyone."""

from contextlib import contextmanager

import pytest
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import run_server_in_thread


@contextmanager
def mock_provider(**options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        # The mock's last release for Python 3.11 reads these from the request, and Authlib has moved them.
        patch.setattr(OAuth2Request, "data", property(lambda self: self.payload.data), raising=False)
        patch.setattr(OAuth2Request, "redirect_uri", property(lambda self: self.payload.redirect_uri), raising=False)
        with run_server_in_thread(**options) as server:
            yield server
