from collections.abc import Container
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from console.filters.fields import group_asked_for
from console.filters.guardrails import GuardedLaptopFilter, UnapprovedFilter, unapproved_for
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing
from governance.decisions import DecisionTarget, DecisionTerms, chosen_tools, decide_all
from governance.enforcement.holds import is_held
from governance.guardrails import statuses, unapproved
from governance.guardrails.approvals import allows_of_type
from governance.guardrails.changes import set_guardrails
from governance.models import MAX_REASON_LENGTH, Decision, Guardrail, GuardrailMode
from governance.models.guardrails import GUARDRAILS, GuardrailModes
from inventory.models import Laptop
from rollups.queries import selectors
from rollups.queries.approvals import forecast_by_client, tools_to_approve
from rollups.queries.guardrails import findings_ended_by
from scanner.decisions import APPROVED_ONLY_TYPES
from tenants.models import Group, Role

_AS_THE_COMPANY = "company"


class ModeForm(forms.Form):
    mode = forms.ChoiceField(widget=forms.RadioSelect, error_messages={"required": "Choose a mode."})
    confirm_empty = forms.BooleanField(required=False, label="Nothing is approved. I mean to stop them all.")

    def __init__(self, *args: Any, name: str, group: Group | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        modes = [each for each in GuardrailMode if name in APPROVED_ONLY_TYPES or each != GuardrailMode.OBSERVE]
        choices = [(each.value, each.label) for each in modes]
        self.fields["mode"].choices = [(_AS_THE_COMPANY, "As the company"), *choices] if group else choices  # type: ignore[attr-defined]


class ApprovalForm(forms.Form):
    tools = forms.TypedMultipleChoiceField(
        coerce=int,
        error_messages={
            "required": "Tick at least one tool.",
            "invalid_choice": "One of those has been decided or removed meanwhile, so nothing was approved.",
        },
    )
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH, label="Reason, which employees can read", initial="In use, and approved."
    )

    def __init__(self, *args: Any, tool_ids: list[int], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["tools"].choices = [(pk, pk) for pk in tool_ids]  # type: ignore[attr-defined]


@member_view(get=Role.VIEWER)
def guardrail_list(request: MemberRequest) -> HttpResponse:
    modes, groups, laptops = Guardrail.objects.modes(), Group.objects.in_bulk(), Laptop.objects.in_service()
    rows = [
        {
            "name": name,
            "about": about,
            "mode": modes.mode(name),
            "groups": [(groups[pk], mode) for pk, mode in modes.by_group(name).items()],
            "states": modes.is_enforced_anywhere(name)
            and statuses.count_by_state(name, laptops.filter(modes.where_enforced(name))),
        }
        for name, about in GUARDRAILS.items()
    ]
    return render(request, "guardrails/list.html", {"rows": rows, "is_held": is_held(None)})


@member_view(get=Role.VIEWER, post=Role.ADMIN)
def guardrail_page(request: MemberRequest, name: str) -> HttpResponse:
    """Show what a guardrail does, for the company or the group in the address, and change its mode there."""
    _require(name, GUARDRAILS)
    group, modes = group_asked_for(request.GET), Guardrail.objects.modes()
    own_mode = modes.own(group.pk).get(name, _AS_THE_COMPANY) if group else modes.mode(name)
    data = request.POST if request.method == "POST" else None
    form = ModeForm(data, name=name, group=group, initial={"mode": own_mode})
    if form.is_valid():
        mode, confirmed = form.cleaned_data["mode"], form.cleaned_data["confirm_empty"]
        try:
            changes = {name: None if mode == _AS_THE_COMPANY else mode}
            set_guardrails(changes, group, confirm_empty=confirmed, actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, "Saved. Each laptop follows at its next poll.")
            return redirect(request.get_full_path())

    group_id, laptops = group.pk if group else None, unapproved.laptops_in_scope(name, group, modes)
    context = {
        "name": name,
        "about": GUARDRAILS[name],
        "group": group,
        "groups": [(each, modes.by_group(name).get(each.pk)) for each in selectors.groups()],
        "form": form,
        "mode": modes.mode(name, group_id),
        "company_mode": modes.mode(name),
        "has_group_modes": bool(modes.by_group(name)),
        "is_held": is_held(group_id),
        "laptop_count": laptops.count(),
        **_preview(name, group, laptops),
        **_effect(name, group_id, modes, laptops),
    }
    return render(request, "guardrails/detail.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ANALYST)
def approve_tools(request: MemberRequest, name: str) -> HttpResponse:
    _require(name, APPROVED_ONLY_TYPES)
    group = group_asked_for(request.GET)
    laptops = unapproved.laptops_in_scope(name, group, Guardrail.objects.modes())
    waiting = unapproved.laptop_counts(unapproved.unapproved_installations(name, laptops))
    # The second button names all that the page listed, so that nothing which came since is approved unseen.
    asked = request.POST["all"].split() if "all" in request.POST else request.POST.getlist("tools")
    form = ApprovalForm({"tools": asked, "reason": request.POST.get("reason")}, tool_ids=list(waiting))
    try:
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        targets = map(DecisionTarget.of, chosen_tools(form.cleaned_data["tools"]))
        terms = DecisionTerms(Decision.Action.ALLOW, form.cleaned_data["reason"], group=group)
        allows = decide_all(targets, terms, actor=request.membership.user.email)
    except ValidationError as error:
        messages.warning(request, " ".join(error.messages))
    else:
        messages.success(request, f"Approved {len(allows)} tool{pluralize(len(allows))} for {allows[0].scope}.")
    return redirect(address(request, "guardrail", name) + (f"?group={group.pk}" if group else ""))


@member_view(get=Role.VIEWER)
def unapproved_list(request: MemberRequest, name: str) -> HttpResponse:
    _require(name, APPROVED_ONLY_TYPES)
    listed = listing(request, UnapprovedFilter, unapproved_for(name, request.GET))
    context = {
        "name": name,
        "about": GUARDRAILS[name],
        "listing": listed,
        "installations": unapproved.with_outcomes(name, listed.page),
    }
    return render(request, "guardrails/unapproved.html", context)


@member_view(get=Role.VIEWER)
def status_list(request: MemberRequest, name: str) -> HttpResponse:
    _require(name, GUARDRAILS)
    listed = listing(request, GuardedLaptopFilter, statuses.guarded_laptops(name, Guardrail.objects.modes()))
    context = {
        "name": name,
        "about": GUARDRAILS[name],
        "listing": listed,
        "laptops": statuses.with_client_statuses(name, listed.page),
    }
    return render(request, "guardrails/laptops.html", context)


def _preview(name: str, group: Group | None, laptops: QuerySet[Laptop]) -> dict[str, Any]:
    if name not in APPROVED_ONLY_TYPES:
        return {"ended": findings_ended_by(name, group)}
    installations = unapproved.unapproved_installations(name, laptops)
    counts = unapproved.laptop_counts(installations)
    tools = tools_to_approve(counts)
    return {
        "is_list": True,
        "tools": tools,
        "approvable": [tool.pk for tool in tools if not tool.is_held_back],
        "tool_count": len(counts),
        "losing_count": installations.values("laptop").distinct().count(),
        "allow_count": allows_of_type(name, group).count(),
        "approval_form": ApprovalForm(tool_ids=[]),
    }


def _effect(name: str, group_id: int | None, modes: GuardrailModes, laptops: QuerySet[Laptop]) -> dict[str, Any]:
    """Give what the laptops report of a guardrail that is enforced, and else what their clients could do."""
    if modes.mode(name, group_id) != GuardrailMode.ENFORCE:
        return {"scanners": statuses.count_scanners(laptops), "forecasts": forecast_by_client(name, laptops)}
    if group_id is None:  # as in the list that these counts link to, with the groups that enforce it by themselves
        laptops = Laptop.objects.in_service().filter(modes.where_enforced(name))
    return {
        "scanners": statuses.count_scanners(laptops),
        "states": statuses.count_by_state(name, laptops),
        "totals": statuses.client_totals(name, laptops),
    }


def _require(name: str, among: Container[str]) -> None:
    if name not in among:
        raise Http404("There is no such guardrail.")
