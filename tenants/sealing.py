"""Encrypts the secrets that must be read again, so that a copy of the database alone does not give them away."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac


def seal(secret: str, key: str = "key") -> str:
    """Encrypt a secret. With a `key`, unsealing takes that as well as the server's secret key."""
    return _cipher(key).encrypt(secret.encode()).decode()


def unseal(sealed: str, key: str = "key") -> str:
    try:
        return _cipher(key).decrypt(sealed).decode()
    except InvalidToken:
        raise ValidationError(
            "A stored secret cannot be read, because the server's secret key has changed. Tell whoever runs it."
        ) from None


def _cipher(key: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("tenants.sealing", key, algorithm="sha256").digest()))
