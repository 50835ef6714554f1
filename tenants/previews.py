"""What is applied is what was previewed. A preview gives a digest of what it showed, and the change takes it back."""

import hashlib

import msgspec
from django.core.exceptions import ValidationError


class StalePreview(ValidationError):
    def __init__(self) -> None:
        message = "Nothing was done, since it would now differ from the preview that you saw. Check a new one first."
        super().__init__({"previewed": message})


def preview_digest(*shown: object) -> str:
    """Return a digest of what a preview shows."""
    return hashlib.sha256(msgspec.json.encode(shown, order="sorted")).hexdigest()


def check_previewed(previewed: str | None, digest: str) -> None:
    """Refuse a change that differs from its preview. `previewed` is None for a caller who saw none."""
    if previewed is not None and previewed != digest:
        raise StalePreview
