"""Writing, previewing, importing and exporting policies."""

import hashlib
import re
from dataclasses import fields
from decimal import Decimal
from typing import Any

import msgspec
import yaml
from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from console.exports.policy_file import policy_file_response
from console.ui.access import MemberRequest, address, member_view
from console.ui.changes import changes_between
from inventory.models import Kind
from policies.definitions import (
    HIGHEST_SCORE,
    LOWEST_SCORE,
    MAX_EXAMPLES_LENGTH,
    POLICY_FIELDS,
    Examples,
    FieldImpact,
    InvalidPolicy,
    PolicyDefinition,
    PolicyField,
    PolicySpec,
    fields_with_impact,
)
from policies.editing import create_policy, delete_policy, save_policy
from policies.fact_types import condition_variables, type_name
from policies.files import MAX_FILE_BYTES, InvalidPolicyFile, read_policy_file, yaml_documents
from policies.importing import import_policies, preview_import
from policies.models import Policy
from rollups.queries.policy_preview import preview_policy
from tenants.models import Role
from tenants.previews import StalePreview, check_previewed, preview_digest

_CODE_ATTRS = {"class": "code", "spellcheck": "false", "autocapitalize": "off"}


class WordListField(forms.CharField):
    """A list of words, typed with commas or spaces between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return re.findall(r"[^\s,;]+", super().clean(value))


class MultilineField(forms.CharField):
    """Text with the line ends that a file has, whatever the browser sent."""

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


class ExamplesField(MultilineField):
    """A policy's examples, typed as YAML."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return yaml.safe_dump(value, default_flow_style=None, allow_unicode=True) if value else ""
        return value

    def clean(self, value: Any) -> Examples:
        try:
            written = [document for _, document in yaml_documents(super().clean(value), "The text")]
            return msgspec.convert(written[0] if len(written) == 1 else written or {}, Examples)
        except (InvalidPolicyFile, msgspec.ValidationError) as error:
            raise forms.ValidationError(str(error)) from None


def _form_field(field: PolicyField) -> forms.Field:
    """Return the editor's field for one field of a policy. It only shapes the input, which the domain validates."""
    common: dict[str, Any] = {"label": field.label, "required": field.required}
    attrs = (_CODE_ATTRS if field.is_code else {}) | ({"placeholder": field.placeholder} if field.placeholder else {})
    widget = forms.Textarea({"rows": field.rows, **attrs}) if field.rows > 1 else forms.TextInput(attrs)
    if field.name == "kind":
        return forms.ChoiceField(choices=Kind.choices, initial=Kind.MCP_SERVER, **common)
    if field.type is bool:
        return forms.BooleanField(initial=field.default, **common)
    if field.type is Decimal:
        limits = {"min": str(LOWEST_SCORE), "max": str(HIGHEST_SCORE), "step": "0.1"}
        return forms.DecimalField(widget=forms.NumberInput(limits), **common)
    if field.type is Examples:
        return ExamplesField(widget=widget, max_length=2 * MAX_EXAMPLES_LENGTH, **common)
    if field.type == list[str]:
        return WordListField(widget=widget, **common)
    text_field = MultilineField if field.rows > 1 else forms.CharField
    return text_field(widget=widget, max_length=field.max_length, strip=not field.is_code, **common)


class PolicyForm(forms.Form):
    """The editor's form: every field of a new or own policy, and only the adjustable ones of a built-in policy."""

    # The `_fingerprint` of the policy when the editor was opened.
    based_on = forms.CharField(required=False, widget=forms.HiddenInput)
    # What a preview's figures rest on. Rewording a policy needs no new one.
    previewed_fields = fields_with_impact(FieldImpact.MATCHES, FieldImpact.SCORES)

    def __init__(self, stored: Policy | None, data: QueryDict | None) -> None:
        initial = vars(stored) | {"id": stored.key, "based_on": _fingerprint(stored)} if stored else {}
        super().__init__(data, initial=initial)
        self.stored, self.spec_type = stored, type(stored.spec) if stored else PolicyDefinition
        self.policy_fields = [field for field in POLICY_FIELDS if field.attribute in self.spec_type.__struct_fields__]
        self.fields |= {field.name: _form_field(field) for field in self.policy_fields}
        self.fields["id"].disabled = stored is not None
        if "group" in self.fields:
            self.fields["group"].widget.attrs["list"] = "groups"

    def spec(self) -> PolicySpec:
        return self.spec_type(**{field.attribute: self.cleaned_data[field.name] for field in self.policy_fields})

    def digest(self) -> str:
        return preview_digest([self.cleaned_data.get(name) for name in self.previewed_fields])

    def refuse_once_if_changed(self) -> None:
        """Add an error if someone else has saved the policy meanwhile. A second try replaces their change knowingly."""
        if self.stored and self.cleaned_data["based_on"] not in ("", current := _fingerprint(self.stored)):
            self.add_error(None, "Someone changed this policy after you opened it. Save again to replace their change.")
            self.data = {**{name: self.data[name] for name in self.data}, "based_on": current}


def _fingerprint(policy: Policy) -> str:
    return hashlib.sha256(msgspec.json.encode(policy.spec, order="sorted")).hexdigest()


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def editor(request: MemberRequest, key: str | None = None) -> HttpResponse:
    """Show the editor, preview what was typed, or save what was previewed."""
    stored = get_object_or_404(Policy, key=key) if key else None
    form = PolicyForm(stored, request.POST if request.method == "POST" else None)
    preview, is_saving = None, "save" in request.POST
    if is_saving and form.is_valid():
        form.refuse_once_if_changed()
    if form.is_valid():
        spec = form.spec()
        try:
            if is_saving and _is_as_previewed(request, form):
                (save_policy if stored else create_policy)(spec, actor=request.membership.user.email)
                messages.success(request, "Policy saved. It reaches the fleet with no new scan.")
                return redirect(address(request, "policy", spec.key))
            preview = preview_policy(spec, is_new=stored is None)
        except InvalidPolicy as error:
            form.add_error(error.field, error.message)
    context = {
        "policy": stored,
        "form": form,
        "preview": preview,
        "exception_count": stored.exceptions.in_force().count() if stored else 0,
        "groups": Policy.objects.order_by("group").values_list("group", flat=True).distinct(),
        **_facts_context(form["kind"].value() if "kind" in form.fields else None),
    }
    template = "policies/adjust.html" if stored and stored.is_builtin else "policies/editor.html"
    return render(request, template, context, status=400 if form.errors or is_saving else 200)


def _is_as_previewed(request: MemberRequest, form: PolicyForm) -> bool:
    try:
        check_previewed(request.POST.get("previewed"), form.digest())
    except StalePreview as error:
        messages.error(request, error.messages[0])
        return False
    return True


@member_view(get=Role.ADMIN)
def fact_list(request: MemberRequest) -> HttpResponse:
    return render(request, "policies/facts.html", _facts_context(request.GET.get("kind")))


@member_view(post=Role.ADMIN)
def delete(request: MemberRequest, key: str) -> HttpResponse:
    delete_policy(get_object_or_404(Policy.objects.own(), key=key), actor=request.membership.user.email)
    messages.success(request, "Policy deleted. The audit log keeps its definition.")
    return redirect(address(request, "policies"))


@member_view(get=Role.VIEWER)
def export_file(request: MemberRequest) -> HttpResponse:
    return policy_file_response()


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def import_file(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "policies/import.html")
    try:
        return _import(request) if "content" in request.POST else _preview_upload(request)
    except (InvalidPolicyFile, InvalidPolicy) as error:
        return render(request, "policies/import.html", {"error": error}, status=400)


def _preview_upload(request: MemberRequest) -> HttpResponse:
    if (upload := request.FILES.get("file")) is None:
        raise InvalidPolicyFile("Choose a file.")
    return _preview_file(request, upload.read(MAX_FILE_BYTES + 1), str(upload.name))


def _preview_file(request: MemberRequest, content: bytes, name: str, status: int = 200) -> HttpResponse:
    """Show what a file would change. The page carries it back, so nothing is stored until it is imported."""
    preview = preview_import(read_policy_file(content, name))
    changes_first = sorted(preview.policies, key=lambda policy: policy.result == "unchanged")
    context = {
        "preview": preview,
        "content": urlsafe_base64_encode(content),
        "change_count": len(preview.policies) - preview.counts["unchanged"],
        "rows": [(policy, changes_between(policy.before, policy.after)) for policy in changes_first],
    }
    return render(request, "policies/import_preview.html", context, status=status)


def _import(request: MemberRequest) -> HttpResponse:
    try:
        content = urlsafe_base64_decode(request.POST["content"])
    except ValueError:
        raise InvalidPolicyFile("The file did not come back whole. Choose it again.") from None
    previewed, actor = request.POST.get("previewed"), request.membership.user.email
    try:
        counts = import_policies(read_policy_file(content, "The file"), previewed=previewed, actor=actor)
    except StalePreview as error:
        messages.error(request, error.messages[0])
        return _preview_file(request, content, "The file", status=400)
    messages.success(request, f"Imported: {', '.join(f'{count} {result}' for result, count in counts.items())}.")
    return redirect(address(request, "policies"))


def _facts_context(asked: str | None) -> dict[str, Any]:
    kind = Kind(asked) if asked in Kind.values else Kind.MCP_SERVER
    facts = [
        {"name": f"{variable}.{fact.name}", "type": type_name(holder, fact.name), "meaning": fact.metadata["meaning"]}
        for variable, holder in condition_variables(kind).items()
        for fact in fields(holder)
    ]
    return {"kind": kind, "facts": facts}
