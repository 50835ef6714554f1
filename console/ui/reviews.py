import re
from collections.abc import Collection, Mapping

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.filters.tools import QueueFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.differences import MAX_TRAITS, shown_reviews
from console.ui.listing import MOST_COUNTED, listing, query_with
from console.ui.tools import tool_address
from governance.defaults import MILDEST_FIRST, current_defaults, describe_defaults, impact_by_level, set_defaults
from governance.models import Decision, Review
from governance.reviews import confirm_all
from inventory.models import Origin
from rollups.models import CompanyRisk
from rollups.queries import selectors
from rollups.queries.review_queue import (
    count_reopened_beside,
    dangerous_capabilities_of,
    reasons_of,
    suggestion_for,
    with_narrower_decisions,
    with_reasons,
)
from scoring.levels import Level
from tenants.models import Role

_ACTIONS = {action or "off": action for action in MILDEST_FIRST}
# By the value of the filter `decision`.
_COUNTED_TABS = {"findings": "Findings", "dangerous": "Dangerous capabilities", "fix": "Needs a fix instead"}
_TABS = _COUNTED_TABS | {"reopened": "Reopened", "partial": "Partly decided", "none": "All undecided"}


class ConfirmationForm(forms.Form):
    reason = forms.CharField(error_messages={"required": "Give a reason."})


class DefaultsForm(forms.Form):
    critical, high, medium, low = (
        forms.ChoiceField(choices=[(name, name.title()) for name in _ACTIONS], widget=forms.RadioSelect) for _ in Level
    )


@member_view(get=Role.VIEWER)
def review_queue(request: MemberRequest) -> HttpResponse:
    queue = listing(request, QueueFilter, with_reasons(with_narrower_decisions(selectors.installed_tools())))
    tab = queue.form.cleaned_data.get("decision") or "findings"
    beside = count_reopened_beside([tool for tool in queue.page if tool.reopened])
    context = {
        "listing": queue,
        "rows": [
            (tool, suggestion_for(tool), dangerous_capabilities_of(tool), reasons_of(tool), beside.get(tool.pk))
            for tool in queue.page
        ],
        "tab": tab,
        "queue_tabs": [_tab(request, name, is_current=name == tab) for name in _TABS],
        "unknown_count": _count(decision="none", capability="unknown") if tab == "dangerous" else "",
        "queue_query": query_with(request, {"page": None}),
        "company": CompanyRisk.objects.current(),
        "actions": Decision.Action.values,
        "defaults": describe_defaults(current_defaults()),
    }
    return render(request, "reviews/list.html", context)


def _tab(request: MemberRequest, name: str, *, is_current: bool) -> dict[str, str]:
    query = "" if name == "findings" else f"?decision={name}"
    count = _count(decision=name) if name in _COUNTED_TABS else ""
    return {
        "label": _TABS[name],
        "address": request.path + query,
        "current": "true" if is_current else "",
        "count": count,
    }


def _count(**filters: str) -> str:
    """Count the tools that wait under these filters, as a page writes it. Empty for none."""
    tools = QueueFilter(filters, queryset=selectors.installed_tools()).qs
    count = tools.order_by()[: MOST_COUNTED + 1].count()
    return f"{MOST_COUNTED:,}+" if count > MOST_COUNTED else f"{count:,}" if count else ""


@member_view(post=Role.ANALYST)
def confirm_review(request: MemberRequest, pk: int) -> HttpResponse:
    review = get_object_or_404(Review, pk=pk)
    _confirm(request, {pk: request.POST.getlist("seen")})
    return redirect(tool_address(request, review.tool_id))


@member_view(get=Role.VIEWER, post=Role.ANALYST)
def origin_review(request: MemberRequest, pk: int) -> HttpResponse:
    """Show all that is reopened in a repository or a pack, and confirm it in one step."""
    origin = get_object_or_404(Origin, pk=pk)
    if request.method == "POST":
        fields = (re.fullmatch(r"seen-([0-9]{1,18})", name) for name in request.POST)
        _confirm(request, {int(field[1]): str(request.POST[field[0]]).split() for field in fields if field})
        return redirect(request.path)
    reviews = list(selectors.reviews().filter(tool__origin=origin)[: MAX_TRAITS + 1])
    shown = shown_reviews(reviews)
    has_more = len(shown) < len(reviews) or any(each.left_out for each in shown)
    return render(request, "reviews/origin.html", {"origin": origin, "reviews": shown, "has_more": has_more})


def _confirm(request: MemberRequest, seen: Mapping[int, Collection[str]]) -> None:
    form = ConfirmationForm(request.POST)
    try:
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        confirmed = confirm_all(seen, form.cleaned_data["reason"], actor=request.membership.user.email)
    except ValidationError as error:
        messages.warning(request, " ".join(error.messages))
    else:
        if len(confirmed) < len(seen) or any(each.gained for each in confirmed):
            messages.warning(request, "Confirmed for what you saw. There is more, so it stays in the queue.")
        elif any(each.is_of_edit for each in confirmed):
            messages.warning(request, "Confirmed. A hook with an edited command stays undecided until you allow it.")
        else:
            messages.success(request, "Confirmed. The allow now covers that too.")


@member_view(get=Role.VIEWER, post=Role.ADMIN)
def defaults_page(request: MemberRequest) -> HttpResponse:
    stored = {level.value: action or "off" for level, action in current_defaults().items()}
    form = DefaultsForm(request.POST if request.method == "POST" else None, initial=stored)
    if form.is_valid():
        actions = {level: _ACTIONS[form.cleaned_data[level]] for level in Level}
        try:
            set_defaults(actions, actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"Defaults saved: {describe_defaults(actions) or 'off'}.")
            return redirect(address(request, "defaults"))
    rows = [(level, touched, form[level.value]) for level, touched in impact_by_level().items()]
    return render(request, "reviews/defaults.html", {"rows": rows}, status=400 if form.errors else 200)
