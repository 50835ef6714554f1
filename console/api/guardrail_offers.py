"""A safe setting, as a policy or a cause offers it."""

from typing import Any

from rest_framework import serializers

OFFERS_HELP = "The safe settings that the company does not have on, and that would end its findings."


class OfferedLaptopSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()


class NotFixedSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    laptops = OfferedLaptopSerializer(many=True)


class GuardrailOfferSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="As `safe_settings` in `/guardrails` takes it.")
    title = serializers.CharField()
    meaning = serializers.CharField(help_text="What it does, and what people lose by it.")
    fixed = OfferedLaptopSerializer(many=True, help_text="The laptops on which it would end them all.")
    not_fixed = NotFixedSerializer(many=True, help_text="The other laptops that fail, by the reason.")
