from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import BigIntegerField
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import paginate
from roster import retirements
from roster.models import Retirement, RetirementRule
from tenants.models import Role, Token
from tenants.previews import StalePreview

_MOST_LAPTOPS_SHOWN = 50


class IdsField(forms.Field):
    widget = hidden_widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [forms.IntegerField(min_value=1, max_value=BigIntegerField.MAX_BIGINT).clean(each) for each in value]


class RetirementRuleForm(forms.Form):
    silent_days = forms.IntegerField(
        label="Days of silence",
        min_value=retirements.MIN_SILENT_DAYS,
        max_value=retirements.MAX_SILENT_DAYS,
        required=False,
    )


class SelectionForm(RetirementRuleForm):
    enrolment_token = forms.ModelChoiceField(Token.objects.none(), required=False, empty_label="Any")
    laptops = IdsField(required=False)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["enrolment_token"].queryset = retirements.enrolment_tokens()  # type: ignore[attr-defined]


class RetirementForm(SelectionForm):
    count = forms.IntegerField(min_value=0)


@member_view(get=Role.ADMIN)
def retirement_list(request: MemberRequest) -> HttpResponse:
    rule = RetirementRule.objects.first()
    context = {
        "form": SelectionForm(),
        "rule": rule,
        "is_running": Retirement.objects.unfinished().exists(),
        "rule_form": RetirementRuleForm(initial={"silent_days": rule and rule.silent_days}, auto_id="rule_%s"),
        "retirements": paginate(request, Retirement.objects.order_by("-pk"), size=20),
    }
    return render(request, "roster/retirements.html", context)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def new_retirement(request: MemberRequest) -> HttpResponse:
    form = RetirementForm(request.POST) if request.method == "POST" else SelectionForm(request.GET)
    actor = request.membership.user.email
    try:
        criteria = _cleaned_data(form)
        selection = retirements.LaptopSelection(
            criteria["laptops"], criteria["enrolment_token"], criteria["silent_days"]
        )
        if request.method != "POST":
            return _preview(request, form, selection)
        count = retirements.start_retirement(
            selection, count=criteria["count"], previewed=request.POST.get("previewed"), actor=actor
        ).laptop_count
    except StalePreview as error:
        messages.error(request, error.messages[0])
        return _preview(request, SelectionForm(request.POST), selection, status=400)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, f"Revoked the token{pluralize(count)} of {count:,} laptop{pluralize(count)}.")
    return redirect(address(request, "retirements"))


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def retirement_rule(request: MemberRequest) -> HttpResponse:
    try:
        days = _cleaned_data(RetirementRuleForm(request.POST if request.method == "POST" else request.GET))[
            "silent_days"
        ]
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(address(request, "retirements"))
    if request.method == "POST":
        retirements.set_rule(days, actor=request.membership.user.email)
        messages.success(request, "The rule is saved." if days else "The rule is off.")
    elif days:
        return render(request, "roster/rule.html", _selection_context(retirements.LaptopSelection(silent_days=days)))
    return redirect(address(request, "retirements"))


def _preview(
    request: MemberRequest, form: SelectionForm, selection: retirements.LaptopSelection, status: int = 200
) -> HttpResponse:
    context = {"form": form, "digest": selection.digest(), **_selection_context(selection)}
    return render(request, "roster/retire.html", context, status=status)


def _cleaned_data(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise ValidationError([f"{field.label}: {field.errors[0]}" for field in form if field.errors])
    return form.cleaned_data


def _selection_context(selection: retirements.LaptopSelection) -> dict[str, Any]:
    """Describe a selection by its size and the laptops last heard from, among which a mistake would show."""
    laptops = selection.laptops()
    shown = laptops.order_by("-last_seen_at")[:_MOST_LAPTOPS_SHOWN]
    return {"selection": selection, "count": laptops.count(), "laptops": shown}
