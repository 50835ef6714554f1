from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from console.ui.access import MemberRequest, member_view
from console.ui.charts import TrendChart, segments
from rollups.trends.models import Period
from rollups.trends.selectors import Trend, management_report, trend_over
from tenants.models import Role


class PeriodForm(forms.Form):
    days = forms.TypedChoiceField(choices=Period.choices, coerce=int, required=False)

    @property
    def period(self) -> Period:
        return Period(self.cleaned_data["days"]) if self.is_valid() and self.cleaned_data["days"] else Period.MONTH


@member_view(get=Role.VIEWER)
def trends_page(request: MemberRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    return _render(request, "trends/page.html", form, trend_over(form.period))


@member_view(get=Role.VIEWER)
def report_page(request: MemberRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    report = management_report(form.period, request.backlog)
    company = report.status.risk
    context = {"report": report, "company": company, "levels": segments(company.laptops_by_level)}
    return _render(request, "trends/report.html", form, report.trend, **context)


def _render(request: MemberRequest, template: str, form: PeriodForm, trend: Trend, **more: Any) -> HttpResponse:
    context = {"form": form, "periods": list(Period), "trend": trend, "chart": TrendChart(trend), **more}
    return render(request, template, context, status=400 if form.errors else 200)
