from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone

from console.filters.laptops import ListedRowFilter, PreviewRowFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing
from inventory.models import bulky_laptop_fields
from roster import importing
from roster.models import GROUP_WAITS, Coverage, RosterRow, RosterUpload
from tenants.limits import TooLarge
from tenants.models import Role
from tenants.previews import StalePreview, preview_digest

_MOST_UNFIT_SHOWN = 10
_FIELD_NAMES = {
    "serial_number": "Serial number",
    "host_name": "Host name",
    "owner_name": "Owner",
    "owner_email": "Owner's email",
    "group_name": "Group",
    "platform": "Kind of device",
}


class GroupConfirmationForm(forms.Form):
    matched_before = forms.DateTimeField()


@member_view(get=Role.VIEWER)
def roster_page(request: MemberRequest) -> HttpResponse:
    rows = (
        RosterRow.objects.listed()
        .select_related("laptop__group")
        .defer(*bulky_laptop_fields("laptop__"))
        .order_by("is_reporting", "pk")
    )
    now, is_reviewing = timezone.now(), request.GET.get("state") == "group_waits"
    context = {
        "now": now,
        "digest": preview_digest(importing.waiting_moves(now)) if is_reviewing else None,
        "listing": listing(request, ListedRowFilter, rows),
        "coverage": Coverage.objects.first(),
        "groups_wait": RosterRow.objects.listed().filter(GROUP_WAITS).exists(),
    }
    return render(request, "roster/list.html", context)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def upload_file(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "roster/upload.html")
    try:
        if (file := request.FILES.get("file")) is None:
            raise ValidationError("Choose a file.")
        upload = importing.preview(file, file_name=file.name or "", actor=request.membership.user.email)
    except ValidationError as error:
        return render(request, "roster/upload.html", {"error": " ".join(error.messages)}, status=400)
    except TooLarge as error:
        return render(request, "roster/upload.html", {"error": str(error)}, status=413)
    return redirect(address(request, "roster_preview", upload.pk))


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def preview_page(request: MemberRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(RosterUpload, pk=pk)
    if request.method == "POST":
        return _apply(request, upload)
    if not RosterUpload.objects.previews().filter(pk=pk).exists():
        return redirect(address(request, "roster"))
    rows = upload.rows.with_laptops().order_by("line")
    context = {
        "upload": upload,
        "columns": {name: upload.columns.get(field) for field, name in _FIELD_NAMES.items()},
        "listing": listing(request, PreviewRowFilter, rows),
        "unfit": upload.rows.filter(outcome=RosterRow.Outcome.UNFIT).order_by("line")[:_MOST_UNFIT_SHOWN],
        "fitting": sum(upload.counts[outcome] for outcome in RosterRow.FITTING),
        "coverage": Coverage.objects.first(),
    }
    return render(request, "roster/preview.html", context)


def _apply(request: MemberRequest, upload: RosterUpload) -> HttpResponse:
    replace, skip_unfit = "replace" in request.POST, "skip_unfit" in request.POST
    previewed, actor = request.POST.get("previewed"), request.membership.user.email
    try:
        importing.apply(upload, replace=replace, skip_unfit=skip_unfit, previewed=previewed, actor=actor)
    except ValidationError as error:
        if isinstance(error, StalePreview):
            importing.preview_again(upload)
        messages.error(request, " ".join(error.messages))
        return redirect(address(request, "roster_preview", upload.pk))
    messages.success(request, f"Imported {upload}.")
    return redirect(address(request, "roster"))


@member_view(post=Role.ADMIN)
def confirm_groups(request: MemberRequest) -> HttpResponse:
    form = GroupConfirmationForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Nothing was moved, since the form did not say when you saw the list.")
        return redirect(address(request, "roster"))
    previewed, actor = request.POST.get("previewed"), request.membership.user.email
    try:
        moved = importing.confirm_groups(form.cleaned_data["matched_before"], previewed=previewed, actor=actor)
    except StalePreview as error:
        messages.error(request, error.messages[0])
        return redirect(f"{address(request, 'roster')}?state=group_waits")
    messages.success(request, f"{moved:,} laptop{pluralize(moved)} moved.")
    return redirect(address(request, "roster"))


@member_view(post=Role.ADMIN)
def remove_list(request: MemberRequest) -> HttpResponse:
    importing.remove_roster(actor=request.membership.user.email)
    messages.success(request, "The list is removed. Laptops keep their owners and groups.")
    return redirect(address(request, "roster"))
