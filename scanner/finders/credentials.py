"""The fingerprints of the literal secrets in a tool's settings, command or text."""

from __future__ import annotations

from collections.abc import Sequence

from scanner.files.document import Node
from scanner.fingerprints import fingerprint
from scanner.fingerprints.secrets import random_secret, written_secrets
from scanner.redaction.arguments import secrets_in_args
from scanner.redaction.names import names_a_secret
from scanner.redaction.text import secrets_in_text
from scanner.redaction.values import is_credential
from scanner.report import Credential


class Fingerprinter:
    """Gathers one tool's credentials. Without a key, which is the case before enrolment, it gathers none."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._found: dict[tuple[str, str], Credential] = {}

    @property
    def credentials(self) -> tuple[Credential, ...]:
        """Each secret once for each file, where it was first named, or else first met."""
        return tuple(self._found.values())

    def add_setting(self, setting: Node, text: str | None = None) -> None:
        """Add the secrets in a variable, header, address or other value. `text` stands in for its own."""
        text = setting.text if text is None else text
        if not self._key:
            return
        is_secret = names_a_secret(setting.name) and is_credential(setting.name, text)
        if is_secret and random_secret(text):
            self.add(text, setting.name, setting.document.path, setting.line)
            return
        for written, name in written_secrets(text, secrets_in_text(text)):
            self.add(written, setting.name if is_secret else name or setting.name, setting.document.path, setting.line)

    def add_command(self, words: Sequence[tuple[str, Node]]) -> None:
        """Add the secrets in a command's words, each of which comes with its place."""
        if not self._key:
            return
        for (word, node), secrets in zip(words, secrets_in_args([word for word, _ in words])):
            for written, name in written_secrets(word, secrets):
                self.add(written, name or node.name, node.document.path, node.line)

    def add(self, written: str, name: str, path: str, line: int | None) -> None:
        """Add what is known to be a secret, unless it could be guessed."""
        if self._key and (secret := random_secret(written)):
            made = fingerprint(secret.text, self._key)
            first = self._found.get((made, path))
            # A token is met twice: by its prefix, which gives no name, and by what it is assigned to.
            if first is None or (name and not first.name):
                self._found[made, path] = Credential(made, secret.kind, name, path, line)
