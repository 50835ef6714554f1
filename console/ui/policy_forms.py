"""The editor's forms. They only shape the input: `policies.definitions` says whether it will do."""

import hashlib
import re
from typing import Any

import msgspec
import yaml
from django import forms

from inventory.models import Kind
from policies.definitions import (
    HIGHEST_SCORE,
    LOWEST_SCORE,
    MAX_EXAMPLES_LENGTH,
    MAX_PROSE_LENGTH,
    MAX_TITLE_LENGTH,
    Examples,
    PolicyAdjustment,
    PolicyDefinition,
)
from policies.editing import entry_of
from policies.files import InvalidPolicyFile, yaml_documents
from policies.models import Policy
from tenants.previews import preview_digest

_CODE = {"class": "code", "spellcheck": "false", "autocapitalize": "off"}


class WordListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return re.findall(r"[^\s,;]+", super().clean(value))


class MultilineField(forms.CharField):
    def __init__(self, rows: int, attrs: dict[str, str] | None = None, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, **(attrs or {})}), **options)

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


class ExamplesField(MultilineField):
    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return yaml.safe_dump(value, default_flow_style=None, allow_unicode=True) if value else ""
        return value

    def clean(self, value: Any) -> Examples:
        try:
            written = [plain for _, plain in yaml_documents(super().clean(value).encode(), "The text")]
            return msgspec.convert(written[0] if len(written) == 1 else written or {}, Examples)
        except (InvalidPolicyFile, msgspec.ValidationError) as error:
            raise forms.ValidationError(str(error)) from None


def _score() -> forms.DecimalField:
    limits = {"min": str(LOWEST_SCORE), "max": str(HIGHEST_SCORE), "step": "0.1"}
    return forms.DecimalField(widget=forms.NumberInput(limits))


class PolicyForm(forms.Form):
    # The `fingerprint` of the policy when the editor was opened.
    based_on = forms.CharField(required=False, widget=forms.HiddenInput)
    # What a preview's figures rest on. Rewording a policy needs no new one.
    previewed_fields = ("kind", "group", "score", "condition", "enabled")

    def digest(self) -> str:
        return preview_digest([self.cleaned_data.get(name) for name in self.previewed_fields])

    def answers(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "based_on"}

    def refuse_once_if_changed(self, stored: Policy) -> None:
        """What was typed stays in the form, so that a second try replaces the other change knowingly."""
        if self.cleaned_data["based_on"] not in ("", fingerprint(stored)):
            self.add_error(None, "Someone changed this policy after you opened it. Save again to replace their change.")
            self.data = {**{name: self.data[name] for name in self.data}, "based_on": fingerprint(stored)}


def fingerprint(policy: Policy) -> str:
    return hashlib.sha256(msgspec.json.encode(entry_of(policy), order="sorted")).hexdigest()


class AdjustmentForm(PolicyForm):
    score = _score()
    enabled = forms.BooleanField(required=False, label="Switched on")

    def entry(self, stored: Policy) -> PolicyAdjustment:
        return PolicyAdjustment(stored.key, **self.answers())


class DefinitionForm(PolicyForm):
    title = forms.CharField(max_length=MAX_TITLE_LENGTH)
    id = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "no-remote-servers"}))
    kind = forms.ChoiceField(choices=Kind.choices, initial=Kind.MCP_SERVER, label="Kind of tool")
    group = forms.CharField(max_length=100, label="Risk group", widget=forms.TextInput({"list": "groups"}))
    score = _score()
    condition = MultilineField(
        5, _CODE | {"placeholder": 'facts.transport == "remote"'}, strip=False, label="It fails when"
    )
    why = MultilineField(2, required=False, max_length=MAX_PROSE_LENGTH, label="Why it matters")
    fix = MultilineField(2, required=False, max_length=MAX_PROSE_LENGTH, label="The fix")
    tags = WordListField(required=False)
    cwe = WordListField(required=False, label="CWE", widget=forms.TextInput({"placeholder": "CWE-319"}))
    owasp = WordListField(required=False, label="OWASP", widget=forms.TextInput({"placeholder": "MCP09:2025"}))
    examples = ExamplesField(
        4,
        _CODE | {"placeholder": "match: [{transport: remote}]\nno_match: [{transport: stdio}]"},
        required=False,
        max_length=2 * MAX_EXAMPLES_LENGTH,
        label="Examples, which must hold before it is saved",
    )
    recommends_block = forms.BooleanField(required=False, label="Recommends a block")
    enabled = forms.BooleanField(required=False, initial=True, label="Switched on")

    def entry(self, stored: Policy | None) -> PolicyDefinition:
        values = self.answers()
        return PolicyDefinition(key=values.pop("id"), **values)


def policy_form(stored: Policy | None, data: Any) -> Any:
    if stored is None:
        return DefinitionForm(data)
    initial = vars(stored) | {"id": stored.key, "based_on": fingerprint(stored)}
    if stored.is_builtin:
        return AdjustmentForm(data, initial=initial)
    form = DefinitionForm(data, initial=initial)
    form.fields["id"].disabled = True
    return form
