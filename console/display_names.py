"""How pages and `fleetlens check` name things for a person."""

from collections.abc import Iterable

from scanner.clients import CLIENTS
from scanner.finders.extensions.hosts import HOSTS
from scanner.finders.models.stores import STORES

_NAMES: dict[str, str] = {each.id: each.name for rows in (STORES, HOSTS, CLIENTS) for each in rows}

# By the names in `scanner.fingerprints.secrets`.
CREDENTIAL_KINDS = {
    "anthropic": "Anthropic",
    "atlassian": "Atlassian",
    "aws": "AWS",
    "github": "GitHub",
    "gitlab": "GitLab",
    "google": "Google",
    "huggingface": "Hugging Face",
    "jwt": "JSON web token",
    "linear": "Linear",
    "notion": "Notion",
    "npm": "npm",
    "openai": "OpenAI",
    "perplexity": "Perplexity",
    "private_key": "Private key",
    "pypi": "PyPI",
    "sentry": "Sentry",
    "slack": "Slack",
    "stripe": "Stripe",
}


def readable_clients(clients: Iterable[str]) -> str:
    return ", ".join(_NAMES.get(client, client) for client in clients)


def readable_identity(identity: str) -> str:
    """Write an identity with its npm scope as people do, not as a purl escapes it."""
    return identity.replace("/%40", "/@", 1)
