"""The editor's forms. They only shape the input: `policies.definitions` says whether it will do."""

import hashlib
import re
from dataclasses import fields
from typing import Any

import msgspec
import yaml
from django import forms
from django.contrib import messages
from django.http import HttpResponse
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
    MAX_PROSE_LENGTH,
    MAX_TITLE_LENGTH,
    Examples,
    InvalidPolicy,
    PolicyAdjustment,
    PolicyDefinition,
)
from policies.editing import create_policy, delete_policy, entry_of, save_policy
from policies.fact_types import condition_variables, type_name
from policies.files import MAX_FILE_BYTES, InvalidPolicyFile, read_policy_file, yaml_documents
from policies.importing import import_policies, preview_import
from policies.models import Policy
from rollups.queries.policy_preview import preview_policy
from tenants.models import Role
from tenants.previews import StalePreview, check_previewed, preview_digest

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


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def editor(request: MemberRequest, key: str | None = None) -> HttpResponse:
    stored = get_object_or_404(Policy, key=key) if key else None
    form = policy_form(stored, request.POST if request.method == "POST" else None)
    preview, is_saving = None, "save" in request.POST
    if stored and is_saving and form.is_valid():
        form.refuse_once_if_changed(stored)
    if form.is_valid():
        entry = form.entry(stored)
        try:
            if is_saving and _is_as_previewed(request, form):
                (save_policy if stored else create_policy)(entry, actor=request.membership.user.email)
                messages.success(request, "Policy saved. It reaches the fleet with no new scan.")
                return redirect(address(request, "policy", entry.key))
            preview = preview_policy(entry, is_new=stored is None)
        except InvalidPolicy as error:
            form.add_error(error.field, error.message)
    context = {
        "policy": stored,
        "form": form,
        "preview": preview,
        "exception_count": stored.exceptions.filter(ended_at=None).count() if stored else 0,
        "groups": Policy.objects.order_by("group").values_list("group", flat=True).distinct(),
        **_facts(form["kind"].value() if "kind" in form.fields else None),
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
    return render(request, "policies/facts.html", _facts(request.GET.get("kind")))


@member_view(post=Role.ADMIN)
def delete(request: MemberRequest, key: str) -> HttpResponse:
    delete_policy(get_object_or_404(Policy, key=key, builtin_score=None), actor=request.membership.user.email)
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
    """The page carries the file back, so nothing is stored until it is imported."""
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


def _facts(asked: str | None) -> dict[str, Any]:
    kind = Kind(asked) if asked in Kind.values else Kind.MCP_SERVER
    facts = [
        {"name": f"{variable}.{fact.name}", "type": type_name(holder, fact.name), "meaning": fact.metadata["meaning"]}
        for variable, holder in condition_variables(kind).items()
        for fact in fields(holder)
    ]
    return {"kind": kind, "facts": facts}
