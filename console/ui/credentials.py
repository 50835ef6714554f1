"""The pages of credentials, and the switch for their fingerprints."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render

from console.filters.credentials import CredentialFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing, paginate
from inventory.credentials.queries import copies_of, count_laptops_without_fingerprints, credentials
from inventory.ingest import set_fingerprint_collection
from inventory.models import Laptop
from tenants.models import Role


@member_view(get=Role.VIEWER)
def credential_list(request: MemberRequest) -> HttpResponse:
    context = {
        "listing": listing(request, CredentialFilter, credentials()),
        "has_laptops": Laptop.objects.in_service().exists(),
        "unsearched": count_laptops_without_fingerprints(),
    }
    return render(request, "credentials/list.html", context)


@member_view(get=Role.VIEWER)
def credential_page(request: MemberRequest, pk: int) -> HttpResponse:
    credential = get_object_or_404(credentials(), pk=pk)
    context = {
        "credential": credential,
        "copies": paginate(request, copies_of(credential)),
        "unsearched": count_laptops_without_fingerprints(),
    }
    return render(request, "credentials/detail.html", context)


@member_view(post=Role.ADMIN)
def fingerprints(request: MemberRequest) -> HttpResponse:
    choice = request.POST.get("fingerprints")
    if choice not in ("on", "off"):
        return HttpResponseBadRequest("Fingerprints are either on or off.")
    set_fingerprint_collection(choice == "on", actor=request.membership.user.email)
    effect = "They come with each laptop's next report." if choice == "on" else "Those that were stored are erased."
    messages.success(request, f"Credential fingerprints are {choice}. {effect}")
    return redirect(address(request, "enrolment"))
