from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.filters.governance import StatusFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing, paginate
from governance.enforcement import queries
from governance.enforcement.holds import enforcement_is_on, set_hold, with_observe
from governance.models import EnforcementCount
from inventory.models import Laptop, Tool
from rollups.queries import selectors
from tenants.models import Group, Role


class HoldForm(forms.Form):
    group = forms.IntegerField(required=False)
    held = forms.BooleanField(required=False)


@member_view(get=Role.VIEWER, post=Role.ADMIN)
def enforcement_page(request: MemberRequest) -> HttpResponse:
    form = HoldForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        group_id, held = form.cleaned_data["group"], form.cleaned_data["held"]
        group = None if group_id is None else get_object_or_404(Group, pk=group_id)
        set_hold(group, held, actor=request.membership.user.email)
        messages.success(request, "Saved. Each laptop follows at its next poll.")
        return redirect(address(request, "enforcement"))

    in_service = Laptop.objects.in_service()
    context = {
        "is_on": enforcement_is_on(),
        "laptops": in_service.aggregate(all=Count("pk"), enforcing=Count("pk", filter=Q(mode__enforcing=True))),
        "groups": with_observe(selectors.groups()),
        "still_running": paginate(request, EnforcementCount.objects.still_running(), size=15),
    }
    return render(request, "enforcement/index.html", context, status=400 if form.errors else 200)


@member_view(get=Role.VIEWER)
def status_list(request: MemberRequest, pk: int) -> HttpResponse:
    tool = get_object_or_404(Tool, pk=pk)
    listed = listing(request, StatusFilter, queries.restricted_laptops(tool))
    context = {"tool": tool, "listing": listed, "laptops": queries.with_client_statuses(tool, listed.page)}
    return render(request, "enforcement/laptops.html", context)
