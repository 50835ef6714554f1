"""Takes the secret itself out of what is written around it, so that it has one fingerprint wherever it stands."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from scanner.fingerprints.randomness import is_too_random_to_guess, is_varied
from scanner.redaction.values import REFERENCE, Secret

_MAX_LENGTH = 16_000

# By the name under which each is listed. Only the issuer chooses what follows these prefixes.
_PREFIXES = {
    "anthropic": r"sk-ant-",
    "atlassian": r"ATATT3",
    "aws": r"A[KS]IA[A-Z0-9]{16}\b",
    "github": r"gh[pousr]_|github_pat_",
    "gitlab": r"glpat-",
    "google": r"AIza",
    "huggingface": r"hf_",
    "linear": r"lin_api_",
    "notion": r"ntn_",
    "npm": r"npm_",
    "openai": r"sk-(?:proj|svcacct|admin)-",
    "perplexity": r"pplx-",
    "pypi": r"pypi-AgE",
    "sentry": r"sntry[su]_",
    "slack": r"xox[a-z]-|xapp-",
    "stripe": r"[sr]k_(?:live|test)_",
    "jwt": r"eyJ[\w-]{8,}\.eyJ",
}
_ISSUED = re.compile("|".join(f"(?P<{kind}>{prefix})" for kind, prefix in _PREFIXES.items()))
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----((?:[^-]|-(?!----)){100,})")
_DEFAULT = re.compile(r"\$\{\w{1,100}:?[-=]([^{}]*)\}")
_SCHEME = re.compile(r"(?i)^(?:bearer|basic|token|api-?key|bot)(?:\s+|%20)")
# Some services take the token as the user's name, with one of these for a password.
_NO_PASSWORD = re.compile(r"(?i):(?:x|x-oauth-basic|api_token)?$")
# A wallet's address, and keys that are meant to be published.
_PUBLIC = re.compile(r"0x\w{40}$|pk[_-]|phc_|sb_publishable_")
_REST_OF_A_TOKEN = re.compile(r"(?:\.?[\w-]){0,2000}", re.ASCII)


class RandomSecret(NamedTuple):
    text: str
    kind: str


def random_secret(written: str) -> RandomSecret | None:
    """Return the secret in a value, a header or a login, if it is too random to guess."""
    if len(written) > _MAX_LENGTH:
        return None
    if key := _PRIVATE_KEY.search(written):
        body = re.sub(r"\\+[nr]|\s", "", key[1])
        return RandomSecret(body, "private_key") if is_too_random_to_guess(body) else None
    text = _SCHEME.sub("", _DEFAULT.sub(r"\1", written).strip(" \t\r\n\"'`\\,"))
    if REFERENCE.fullmatch(text) or "${" in text:
        return None
    text = _NO_PASSWORD.sub("", _decoded(unquote(text))).rpartition(":")[2]
    if re.search(r"\s", text) or _PUBLIC.match(text):
        return None
    if issued := _ISSUED.match(text):
        is_whole = is_too_random_to_guess(text[issued.end() :]) or _has_no_words(text[issued.end() :])
        return RandomSecret(text, issued.lastgroup or "") if is_varied(text) and is_whole else None
    return RandomSecret(text, "") if is_too_random_to_guess(text) else None


def written_secrets(text: str, secrets: Iterable[Secret]) -> Iterator[tuple[str, str]]:
    """Yield each secret as written, with its name. Of stretches that overlap, the widest that is random counts."""
    certain = sorted(
        (each for each in secrets if each.certain), key=lambda each: (each.start, -each.end, not each.name)
    )
    covered = 0
    for secret in certain:
        end = end_of_token(text, secret)
        if secret.start >= covered and random_secret(text[secret.start : end]):
            covered = end
            yield text[secret.start : end], secret.name


def end_of_token(text: str, secret: Secret) -> int:
    """Return where a secret really ends. Redaction may know a token by its beginning alone."""
    rest = _REST_OF_A_TOKEN.match(text, secret.end)
    return rest.end() if rest else secret.end


def _has_no_words(body: str) -> bool:
    """Tell whether what follows an issuer's prefix is no description, such as `my_token_for_the_build`."""
    return not re.search(r"(?:^|[_-])[A-Z]?[a-z]{3,}(?:[_-]|$)|[a-z]{12}|(?:[A-Z][a-z]{3,}){2}", body)


def _decoded(text: str) -> str:
    """Undo base64 of plain text, as in a `Basic` header, which makes the weakest password look random."""
    try:
        plain = base64.b64decode(text + "=" * (-len(text) % 4), validate=True).decode().strip()
    except ValueError:
        return text
    return plain if plain.isprintable() else text
