"""The pages that set how long history is kept, and that delete a laptop for good."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.operations.retention.laptops import delete_laptop
from console.operations.retention.rules import MAX_DAYS, MIN_DAYS, keep_history_for
from console.ui.access import MemberRequest, address, member_view
from inventory.models import Laptop
from tenants.models import Role

_BOUNDS = f"Give a whole number of days from {MIN_DAYS} to {MAX_DAYS:,}."


class RetentionForm(forms.Form):
    history_days = forms.IntegerField(
        label=f"Days of history to keep ({MIN_DAYS} to {MAX_DAYS:,})",
        min_value=MIN_DAYS,
        max_value=MAX_DAYS,
        error_messages=dict.fromkeys(("required", "invalid", "min_value", "max_value"), _BOUNDS),
    )


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def retention_page(request: MemberRequest) -> HttpResponse:
    initial = {"history_days": request.membership.organisation.history_days}
    form = RetentionForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        days = form.cleaned_data["history_days"]
        keep_history_for(days, actor=request.membership.user.email)
        messages.success(request, f"History is kept for {days:,} days. What is older goes in the next daily pass.")
        return redirect(address(request, "retention"))
    return render(request, "retention/period.html", {"form": form}, status=400 if form.errors else 200)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def laptop_deletion(request: MemberRequest, pk: int) -> HttpResponse:
    laptop = get_object_or_404(Laptop, pk=pk)
    if request.method != "POST":
        return render(request, "retention/delete_laptop.html", {"laptop": laptop})
    delete_laptop(laptop, actor=request.membership.user.email)
    messages.success(request, "Laptop deleted.")
    return redirect(address(request, "laptops"))
