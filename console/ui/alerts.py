import re
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from alerts import feed
from alerts.deliveries import send_again, send_test
from alerts.destinations import add_destination, change_destination, delete_destination, replace_secret
from alerts.models import ALERT_CHOICES, Delivery, Destination
from console.filters.history import DeliveryFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing, paginate
from console.web.links import server_url
from tenants.events import ALERT_RULES
from tenants.limits import TooMany
from tenants.models import Role

_LATEST_SHOWN = 10


class DestinationForm(forms.Form):
    name = forms.CharField(max_length=Destination.MAX_NAME_LENGTH)
    url = forms.CharField(
        max_length=Destination.MAX_URL_LENGTH, widget=forms.URLInput({"autocomplete": "off"}), label="Address"
    )
    recipients = forms.CharField(widget=forms.Textarea({"rows": 3}), label="Recipients, one on each line")
    kinds = forms.MultipleChoiceField(
        choices=ALERT_CHOICES,
        initial=list(ALERT_RULES),
        widget=forms.CheckboxSelectMultiple,
        label="Send an alert when",
        error_messages={"required": "Choose at least one kind of alert."},
    )
    enabled = forms.BooleanField(required=False, label="Send alerts to it")

    def __init__(self, request: MemberRequest, destination: Destination, *, bound: bool) -> None:
        stored = {name: getattr(destination, name) for name in ("name", "kinds", "enabled")}
        initial = stored | {"recipients": "\n".join(destination.recipients)} if destination.pk else {}
        super().__init__(request.POST if bound else None, initial=initial)
        del self.fields["url" if destination.channel == Destination.Channel.EMAIL else "recipients"]
        if not destination.pk:
            del self.fields["enabled"]
        elif url := self.fields.get("url"):
            url.required, url.label = False, "New address (leave it empty to keep the present one)"

    def clean_recipients(self) -> list[str]:
        return re.findall(r"[^\s,;]+", self.cleaned_data["recipients"])

    def terms(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != ""}


@member_view(get=Role.ADMIN)
def destination_list(request: MemberRequest) -> HttpResponse:
    context = {
        "destinations": Destination.objects.all(),
        "deliveries": list(Delivery.objects.log()[:_LATEST_SHOWN]),
        "has_public_url": bool(settings.PUBLIC_URL),
    }
    return render(request, "alerts/destinations.html", context)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def new_destination(request: MemberRequest) -> HttpResponse:
    channel = request.GET.get("channel", Destination.Channel.WEBHOOK)
    if channel not in Destination.Channel.values:
        raise Http404
    blank = Destination(channel=channel)
    form = DestinationForm(request, blank, bound=request.method == "POST")
    if form.is_valid():
        try:
            destination = add_destination(channel=channel, **form.terms(), actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if destination.secret:
                return _show_secret(request, destination)
            messages.success(request, "Destination added. Send a test to see that it works.")
            return redirect(address(request, "destination", destination.pk))
    context = {"destination": blank, "form": form, "channels": Destination.Channel.choices}
    return render(request, "alerts/new.html", context, status=400 if form.errors else 200)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def destination_page(request: MemberRequest, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    form = DestinationForm(request, destination, bound=request.method == "POST")
    if form.is_valid():
        try:
            change_destination(destination, **form.terms(), actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, "Destination saved.")
            return redirect(address(request, "destination", pk))
    deliveries = list(Delivery.objects.log().filter(destination=destination)[:_LATEST_SHOWN])
    context = {
        "destination": destination,
        "form": form,
        "deliveries": deliveries,
        "is_sending": any(each.state == Delivery.State.PENDING and not each.error for each in deliveries),
        "waiting": destination.alerts.exists(),
    }
    return render(request, "alerts/destination.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ADMIN)
def test_destination(request: MemberRequest, pk: int) -> HttpResponse:
    try:
        send_test(get_object_or_404(Destination, pk=pk), actor=request.membership.user.email)
    except TooMany as error:
        messages.error(request, str(error))
    return redirect(address(request, "destination", pk))


@member_view(post=Role.ADMIN)
def new_secret(request: MemberRequest, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk, channel=Destination.Channel.WEBHOOK)
    replace_secret(destination, actor=request.membership.user.email)
    return _show_secret(request, destination)


@member_view(post=Role.ADMIN)
def delete(request: MemberRequest, pk: int) -> HttpResponse:
    delete_destination(get_object_or_404(Destination, pk=pk), actor=request.membership.user.email)
    messages.success(request, "Destination deleted.")
    return redirect(address(request, "alerts"))


@member_view(get=Role.ADMIN)
def delivery_list(request: MemberRequest) -> HttpResponse:
    return render(
        request, "alerts/deliveries.html", {"listing": listing(request, DeliveryFilter, Delivery.objects.log())}
    )


@member_view(post=Role.ADMIN)
def retry_delivery(request: MemberRequest, pk: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=pk)
    try:
        send_again(delivery, actor=request.membership.user.email)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, "The message is queued again.")
    return redirect(address(request, "destination", delivery.destination_id))


def _show_secret(request: MemberRequest, destination: Destination) -> HttpResponse:
    return render(request, "alerts/secret.html", {"destination": destination})


_SHOWN = 1000


@member_view(get=Role.ADMIN)
def event_feed(request: MemberRequest) -> HttpResponse:
    context = {
        "events": paginate(request, feed.latest(_SHOWN)),
        "shown": _SHOWN,
        "has_unnumbered": feed.unnumbered().exists(),
        "example": f"curl -H \"Authorization: Bearer $TOKEN\" '{server_url(request)}/api/v1/events?after=0'",
    }
    return render(request, "alerts/events.html", context)
