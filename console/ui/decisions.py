"""The pages of decisions."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from console.filters.governance import DecisionFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.decision_form import DecisionForm
from console.ui.listing import listing
from governance.decisions import DecisionTarget, chosen_tools, withdraw
from governance.identities import EXAMPLES, prefix_warning
from governance.models import Decision
from inventory.models import Origin, Tool
from rollups.queries import selectors
from tenants.models import Role

_TOOLS_SHOWN = 15
_MAX_ID_DIGITS = 18
# Django refuses a query of over 1,000 fields.
_MAX_QUEUE_QUERY = 999


@member_view(get=Role.VIEWER)
def decision_list(request: MemberRequest) -> HttpResponse:
    return render(
        request, "decisions/list.html", {"listing": listing(request, DecisionFilter, Decision.objects.history())}
    )


@member_view(get=Role.ANALYST, post=Role.ANALYST)
def new_decision(request: MemberRequest) -> HttpResponse:
    origin = _chosen_origin(request.POST) or _chosen_origin(request.GET)
    form = DecisionForm(request.POST if request.method == "POST" else None, origin=origin)
    if made := form.save(request.membership.user.email):
        (decision,) = made
        messages.success(request, f"Decision saved: {decision.action} for {decision.scope}.")
        if warning := prefix_warning(DecisionTarget(decision.kind, decision.identity, decision.is_prefix)):
            messages.warning(request, warning)
        return redirect(address(request, "decisions"))
    status = 400 if form.errors else 200
    if origin:
        tools = Paginator(selectors.installed_tools().filter(origin=origin), _TOOLS_SHOWN).page(1)
        return render(request, "decisions/origin.html", {"form": form, "tools": tools}, status=status)
    context = {"form": form, "examples": [(kind.label, example) for kind, example in EXAMPLES.items()]}
    return render(request, "decisions/new.html", context, status=status)


@member_view(get=Role.ANALYST, post=Role.ANALYST)
def bulk_decision(request: MemberRequest) -> HttpResponse:
    is_sent = request.method == "POST"
    try:
        tools = _ticked(request.POST if is_sent else request.GET)
    except ValidationError as error:
        messages.warning(request, " ".join(error.messages))
        return redirect(queue_address(request) or address(request, "tools"))
    form = DecisionForm(request.POST if is_sent else None, tools)
    if made := form.save(request.membership.user.email):
        count = f"{len(made)} tool{pluralize(len(made))}"
        messages.success(request, f"Decision saved on {count}: {made[0].action} for {made[0].scope}.")
        return redirect(queue_address(request) or address(request, "decisions"))
    context = {"form": form, "tools": selectors.tools().filter(pk__in=[tool.pk for tool in tools])}
    return render(request, "decisions/bulk.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ANALYST)
def preview_decision(request: MemberRequest) -> HttpResponse:
    """Render a decision's preview. An invalid form is no failure here: the fragment says what it lacks."""
    try:
        tools = _ticked(request.POST) if "tools" in request.POST else ()
        form = DecisionForm(request.POST, tools, _chosen_origin(request.POST))
    except ValidationError as error:
        return render(request, "decisions/preview.html", {"faults": error.messages})
    found = form.preview()
    faults = [message for errors in form.errors.values() for message in errors]
    context = {"form": form, "preview": found, "digest": found and form.digest(found), "faults": faults}
    return render(request, "decisions/preview.html", context)


@member_view(post=Role.ANALYST)
def withdraw_decision(request: MemberRequest, pk: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=pk)
    if withdraw(decision, actor=request.membership.user.email):
        messages.success(request, "Decision withdrawn.")
    else:
        messages.warning(request, "That decision had already ended, so nothing has changed.")
    came_from = request.POST.get("tool", "")
    return redirect(address(request, "tool", came_from) if _is_id(came_from) else address(request, "decisions"))


def queue_filters(request: MemberRequest) -> QueryDict:
    """Return the review queue's own query, which a page reached from there carries in `queue`."""
    return QueryDict(request.GET.get("queue", "")[:_MAX_QUEUE_QUERY])


def queue_address(request: MemberRequest) -> str | None:
    """Return the address of the review queue, with its filters, if the request came from there."""
    if "queue" not in request.GET:
        return None
    return f"{address(request, 'reviews')}?{queue_filters(request).urlencode()}".removesuffix("?")


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _chosen_origin(data: QueryDict) -> Origin | None:
    if "origin_id" not in data:
        return None
    if not _is_id(pk := data.get("origin_id", "")) or len(pk) > _MAX_ID_DIGITS:
        raise Http404("That is not the id of a repository or a pack.")
    return get_object_or_404(Origin, pk=pk)


def _ticked(data: QueryDict) -> list[Tool]:
    read = forms.IntegerField(error_messages={"invalid": "That is not a tool's id."}).clean
    if "tools" not in data:
        raise ValidationError("Tick the tools to decide on.")
    return chosen_tools([read(pk) for pk in data.getlist("tools")])
