"""What serializers share: refusing unknown fields, and the two fields that tie a change to its preview."""

from collections.abc import Collection
from typing import Any

from rest_framework import serializers

from scanner.report import storable

PREVIEWED_HELP = "The preview's `digest`. If the change would now do anything else, it is refused."


# It has no docstring, which the schema would repeat for every body.
class StrictSerializer(serializers.Serializer[Any]):
    def ignored_fields(self) -> Collection[str]:
        """Name the fields of an answer that a request may hold too, so that what was read can be sent back."""
        return ()

    def to_internal_value(self, data: Any) -> Any:
        """Refuse an unknown field. If a misspelt one passed, a token would never expire, or a decision hold for all."""
        values = super().to_internal_value(data)
        if unknown := sorted(set(data) - set(self.fields) - set(self.ignored_fields())):
            raise serializers.ValidationError({storable(name): ["This field cannot be set here."] for name in unknown})
        return values


class DigestField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(help_text="Of what this preview shows. Send it with the change, as `previewed`.")


class PreviewedField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, write_only=True, help_text=PREVIEWED_HELP)
