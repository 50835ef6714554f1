from dataclasses import fields
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from console.exports.policy_file import policy_file_response
from console.ui.access import MemberRequest, address, member_view
from console.ui.changes import changes_between
from console.ui.policy_forms import PolicyForm, policy_form
from inventory.models import Kind
from policies.definitions import InvalidPolicy
from policies.editing import create_policy, delete_policy, save_policy
from policies.fact_types import condition_variables, type_name
from policies.files import MAX_FILE_BYTES, InvalidPolicyFile, read_policy_file
from policies.importing import import_policies, preview_import
from policies.models import Policy
from rollups.queries.policy_preview import preview_policy
from tenants.models import Role
from tenants.previews import StalePreview, check_previewed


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
