"""Groups side by side, and choosing one by typing its name."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import paginate
from rollups.models import CompanyRisk
from rollups.queries.selectors import groups_worst_first
from roster.groups import delete_group, obstacles_to_deleting, rename_group
from tenants.groups import clean_group_name, get_or_create_group
from tenants.models import Group, Role


class GroupNameField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=Group.MAX_NAME_LENGTH, required=False)
        self.widget.attrs |= {"list": "group-names", "placeholder": "No group", "autocomplete": "off", "size": 14}

    def clean(self, value: object) -> str:
        name = super().clean(value)
        return clean_group_name(name) if name else ""


class GroupForm(forms.Form):
    name = forms.CharField(max_length=Group.MAX_NAME_LENGTH, label="Name of the group")

    def clean_name(self) -> str:
        return clean_group_name(self.cleaned_data["name"])


def chosen_group(name: str, actor: str) -> Group | None:
    return get_or_create_group(name, actor=actor) if name else None


@member_view(get=Role.VIEWER, post=Role.ADMIN)
def group_list(request: MemberRequest) -> HttpResponse:
    form = GroupForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        group = get_or_create_group(form.cleaned_data["name"], actor=request.membership.user.email)
        messages.success(request, f"The group {group} is ready for laptops.")
        return redirect(address(request, "groups"))
    page = paginate(request, groups_worst_first())
    context = {"page": page, "company": CompanyRisk.objects.current(), "form": form}
    return render(request, "groups/list.html", context, status=400 if form.errors else 200)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def edit_group(request: MemberRequest, pk: int) -> HttpResponse:
    group = get_object_or_404(Group, pk=pk)
    form = GroupForm(request.POST if request.method == "POST" else None, initial={"name": group.name})
    if form.is_valid():
        try:
            rename_group(group, form.cleaned_data["name"], actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error("name", error)
        else:
            messages.success(request, "Group renamed.")
            return redirect(address(request, "groups"))
    context = {"group": group, "form": form, "obstacles": obstacles_to_deleting(group)}
    return render(request, "groups/edit.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ADMIN)
def delete(request: MemberRequest, pk: int) -> HttpResponse:
    try:
        delete_group(get_object_or_404(Group, pk=pk), actor=request.membership.user.email)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(address(request, "edit_group", pk))
    messages.success(request, "Group deleted.")
    return redirect(address(request, "groups"))
