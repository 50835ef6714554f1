"""The one form for a decision on tools, on a repository or pack, or on an identity."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models

from governance.decisions import DecisionTarget, DecisionTerms, decide_all
from governance.identities import parse_target
from governance.models import MAX_REASON_LENGTH, Decision
from governance.preview import DecisionPreview, preview
from governance.versions import versions_in_use
from inventory.digests import tool_digest
from inventory.models import Kind, Laptop, Origin, Tool
from knowledge.version_ranges import MAX_VERSIONS_LENGTH
from scanner.report import MAX_TEXT_LENGTH
from scanner.terminal import printable
from tenants.models import Group
from tenants.previews import check_previewed, preview_digest

_NAMESAKES_SHOWN = 5


class LaptopNameField(forms.CharField):
    """A laptop, typed by name since a fleet is too long for a menu. `#ID` after it tells namesakes apart."""

    def clean(self, value: object) -> Laptop | None:
        typed = super().clean(value)
        if not typed:
            return None
        in_service = Laptop.objects.in_service().order_by("-last_seen_at")
        found = list(in_service.filter(name__iexact=typed)[:_NAMESAKES_SHOWN])
        if not found and (numbered := re.search(r"#([0-9]{1,18})$", typed)):
            found = list(in_service.filter(pk=numbered[1]))
        if not found:
            raise ValidationError("No laptop in service has that name.")
        if len(found) > 1:
            choices = (f"{each} #{each.pk} (last seen {each.last_seen_at:%d %b %Y, %H:%M})" for each in found)
            raise ValidationError(printable(f"Several laptops have that name. Write {' or '.join(choices)}."))
        return found[0]


class LastDayField(forms.DateField):
    """A date, cleaned to the last second of that day in UTC."""

    widget = forms.DateInput({"type": "date"})

    def clean(self, value: object) -> datetime | None:
        day: date | None = super().clean(value)
        return datetime.combine(day, time(23, 59, 59), UTC) if day else None


class Paths(models.TextChoices):
    """How much of a remote server's host a decision covers."""

    ADDRESS = "address", "Only this address"
    BENEATH = "beneath", "This address and the paths beneath it"
    HOST = "host", "Every path on its host"

    def of(self, target: DecisionTarget) -> DecisionTarget:
        if self == Paths.ADDRESS or not target.is_address:
            return target
        return target.whole_host() if self == Paths.HOST else target.with_paths()


class DecisionForm(forms.Form):
    """A decision on the tools or the origin given or, with neither, on the identity that is typed."""

    kind = forms.ChoiceField(choices=Kind.choices, initial=Kind.MCP_SERVER)
    identity = forms.CharField(
        label="Identity, or a prefix and *",
        max_length=MAX_TEXT_LENGTH,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}),
        error_messages={"required": "Give an identity."},
    )
    action = forms.ChoiceField(choices=Decision.Action.choices, error_messages={"required": "Choose a decision."})
    paths = forms.TypedChoiceField(
        label="Covers",
        choices=Paths.choices,
        coerce=Paths,
        initial=Paths.BENEATH,
        required=False,
        empty_value=Paths.ADDRESS,
    )
    versions = forms.CharField(
        required=False,
        max_length=MAX_VERSIONS_LENGTH,
        widget=forms.TextInput(
            {"placeholder": "All, or 1.2.3, 1.x, >=1.2 <2", "list": "versions", "autocomplete": "off"}
        ),
    )
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, error_messages={"required": "Give a reason."})
    group = forms.TypedChoiceField(label="For", required=False, empty_value=None)
    laptop = LaptopNameField(
        label="Or for one laptop",
        required=False,
        max_length=250,
        widget=forms.TextInput({"placeholder": "Its name", "list": "laptop-names", "autocomplete": "off"}),
    )
    expires_at = LastDayField(label="Last day, in UTC", required=False)
    overrides = forms.BooleanField(label="Let no narrower decision lift this block", required=False)

    def __init__(self, data: Any, tools: Sequence[Tool] = (), origin: Origin | None = None) -> None:
        super().__init__(data)
        self.tools, self.origin = tools, origin
        self._targets = [DecisionTarget.all_of(origin)] if origin else [DecisionTarget.of(tool) for tool in tools]
        if self._targets:
            del self.fields["kind"], self.fields["identity"]
            if not self.offers_paths:
                del self.fields["paths"]
            if not self.offers_versions:
                del self.fields["versions"]
        groups = {str(group.pk): group for group in Group.objects.all()}
        field: Any = self.fields["group"]
        field.choices = [("", "The whole company"), *((pk, printable(group.name)) for pk, group in groups.items())]
        field.coerce = groups.get

    @property
    def has_more_terms(self) -> bool:
        return any(self[name].value() for name in ("group", "laptop", "expires_at", "overrides"))

    @property
    def only_target(self) -> DecisionTarget | None:
        """The one target that is given, or that has been typed and read."""
        if self._targets:
            return self._targets[0] if len(self._targets) == 1 else None
        return self.cleaned_data.get("identity") if self.is_bound else None

    @property
    def offers_paths(self) -> bool:
        return bool(self.only_target and self.only_target.is_address)

    @property
    def offers_versions(self) -> bool:
        return bool(self.only_target and self.only_target.has_versions)

    def versions_in_use(self) -> list[tuple[str, int]]:
        target = self.only_target
        return versions_in_use(tool_digest(target.kind, target.identity)) if target else []

    def clean_versions(self) -> str:
        """Drop what was typed before another action was chosen, which hides the field."""
        versions: str = self.cleaned_data["versions"]
        return versions if self.cleaned_data.get("action") == Decision.Action.ALLOW else ""

    def clean_identity(self) -> DecisionTarget | None:
        if "kind" not in self.cleaned_data:
            return None
        try:
            return parse_target(self.cleaned_data["kind"], self.cleaned_data["identity"])
        except ValidationError as error:
            raise ValidationError(error.messages) from None

    def save(self, actor: str) -> list[Decision]:
        """Make and return the decisions. If they are refused, return none and add the reason to the form."""
        try:
            if not self.is_valid():
                return []
            if previewed := self.data.get("previewed"):
                check_previewed(previewed, self.digest(preview(*self._targets_and_terms())))
            return decide_all(*self._targets_and_terms(), actor=actor)
        except ValidationError as error:
            self._add_refusal(error)
            return []

    def preview(self) -> DecisionPreview | None:
        self.fields["reason"].required = False
        try:
            return preview(*self._targets_and_terms()) if self.is_valid() else None
        except ValidationError as error:
            self._add_refusal(error)
            return None

    def digest(self, previewed: DecisionPreview) -> str:
        terms = self._targets_and_terms()[1]
        scope = [each and each.pk for each in (terms.group, terms.laptop)]
        decision = previewed.targets, terms.action, scope, terms.expires_at, terms.overrides, terms.versions
        return preview_digest(
            decision, previewed.laptop_count, previewed.enforceable_count, [each.pk for each in previewed.replaces]
        )

    def _targets_and_terms(self) -> tuple[list[DecisionTarget], DecisionTerms]:
        terms = {name: value for name, value in self.cleaned_data.items() if name not in ("kind", "identity", "paths")}
        targets, paths = self._targets or [self.cleaned_data["identity"]], self.cleaned_data.get("paths", Paths.ADDRESS)
        return [paths.of(each) for each in targets], DecisionTerms(**terms)

    def _add_refusal(self, error: ValidationError) -> None:
        for name, faults in error.message_dict.items():
            self.add_error(name if name in self.fields else None, ValidationError(faults))
