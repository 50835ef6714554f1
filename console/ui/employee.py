"""The page about one laptop for whoever uses it. Its signed address stands in for signing in."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.paginator import Page
from django.core.signing import BadSignature
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from campaigns.emails import link_is_valid
from campaigns.models import Target
from console.exports.laptop_record import PlainData, present_record, whole_record
from console.exports.lazy_json import LazyList, json_chunks
from console.ui.employee_fixes import fixes_context
from console.ui.listing import PAGE_SIZE, paginate
from console.web.limits import EMPLOYEE_RATE, rate_limiter
from governance.access_requests import request_access, request_server, restrictions_on
from governance.enforcement.holds import is_held
from governance.guardrails.approvals import guardrails_for
from governance.models import MAX_REASON_LENGTH
from governance.models.guardrails import GUARDRAILS
from inventory.employee_links import LIFETIME, read_employee_link
from inventory.models import Kind, Laptop
from rollups.queries import selectors
from tenants.context import tenant
from tenants.limits import TooMany

# Not `no-referrer`, under which a browser posts `Origin: null`, and the check against forgery refuses the form.
_PRIVATE = {"Referrer-Policy": "same-origin", "X-Robots-Tag": "noindex, nofollow"}
_SHORT_PAGE = 10
# The parameters that page the record, which is folded away unless one is given.
_RECORD_LISTS = frozenset({"page", "problems", "credentials", "agents", "proofs", "changes"})


class RequestForm(forms.Form):
    digest = forms.CharField(error_messages={"required": "Choose a tool."})
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, error_messages={"required": "Say what you need it for."})


class ServerRequestForm(forms.Form):
    launch = forms.CharField(max_length=1000, error_messages={"required": "Give the server's address or command."})
    reason = RequestForm.base_fields["reason"]


def employee_view(view: Callable[[HttpRequest, Laptop], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Run a view on the laptop that its signed address names, inside that laptop's organisation."""

    @wraps(view)
    def on_its_laptop(request: HttpRequest, key: str) -> HttpResponseBase:
        try:
            link = read_employee_link(key)
            rate_limiter.count(EMPLOYEE_RATE, link.laptop_id)
        except BadSignature:
            raise Http404 from None
        except TooMany as refusal:
            page = render(request, "error.html", {"status": 429, "message": str(refusal)}, status=429)
            page["Retry-After"] = refusal.retry_after
            return page
        with tenant(link.organisation_id):
            laptop = get_object_or_404(selectors.laptops(), pk=link.laptop_id, retired_at=None)
            if link_is_valid(link, laptop):
                response = view(request, laptop)
            else:
                response = render(request, "employee/expired.html", {"days": LIFETIME.days}, status=410)
        for name, value in _PRIVATE.items():
            response[name] = value
        return response

    return never_cache(on_its_laptop)


@require_http_methods(["GET", "HEAD", "POST"])
@employee_view
def employee_page(request: HttpRequest, laptop: Laptop) -> HttpResponse:
    form: forms.Form = RequestForm()
    if request.method == "POST":
        form = (ServerRequestForm if "launch" in request.POST else RequestForm)(request.POST)
    if form.is_valid():
        try:
            return redirect(f"{request.get_full_path()}#{_ask(laptop, form)}")
        except ValidationError as error:
            form.add_error(None, error)

    record = present_record(laptop)
    enforcement = record["enforcement"]
    installations = _page(request, record["installations"], "page")
    for each in installations:
        each["kind_label"] = Kind(each["kind"]).label
    context = {
        **fixes_context(request, laptop),
        **_restrictions(request, laptop),
        "laptop": laptop,
        "form": form,
        "reason_length": MAX_REASON_LENGTH,
        "held": is_held(laptop.group_id),
        **_guardrails(request, laptop),
        "requests": _page(request, record["requests"], "requests", _SHORT_PAGE),
        "is_reading_record": not _RECORD_LISTS.isdisjoint(request.GET),
        "unchecked": laptop.installations.filter(configuration__evaluation=None).count(),
        "problems": paginate(request, laptop.problems, "problems", _SHORT_PAGE),
        "installations": installations,
        "credentials": _page(request, record["credentials"], "credentials", _SHORT_PAGE),
        "agents": _page(request, record["agents"], "agents"),
        "enforcement": enforcement,
        "proofs": enforcement and _page(request, enforcement["proofs"], "proofs"),
        "changes": paginate(request, selectors.changes().filter(laptop=laptop), "changes", _SHORT_PAGE),
    }
    return render(request, "employee/page.html", context, status=400 if form.errors else 200)


@require_safe
@employee_view
def download_record(request: HttpRequest, laptop: Laptop) -> StreamingHttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="my-laptop.json"'}
    record = whole_record(laptop) | {
        "fixes_asked": LazyList(laptop.campaign_targets.soonest_due_first(), _campaign_target)
    }
    return StreamingHttpResponse(json_chunks(record), content_type="application/json", headers=headers)


def _campaign_target(target: Target) -> PlainData:
    terms = {name: getattr(target.campaign, name) for name in ("title", "note", "due_on", "created_at", "closed_at")}
    return terms | {name: getattr(target, name) for name in ("is_asked", "state", "reason", "emailed_at", "fixed_at")}


def _page(request: HttpRequest, listed: LazyList, parameter: str, size: int = PAGE_SIZE) -> Page[Any]:
    page = paginate(request, listed.rows, parameter, size)
    page.object_list = [listed.as_data(row) for row in page]
    return page


def _ask(laptop: Laptop, form: forms.Form) -> str:
    """Store a request, and return the id of the part of the page that shows it."""
    if isinstance(form, ServerRequestForm):
        request_server(laptop, **form.cleaned_data)
        return "requests"
    return f"tool-{request_access(laptop, **form.cleaned_data).tool_digest}"


def _guardrails(request: HttpRequest, laptop: Laptop) -> PlainData:
    guardrails = guardrails_for(laptop)
    return {
        "guardrails": [GUARDRAILS[name] for name in (*guardrails.approved_only, *guardrails.safe_settings)],
        "approvals": paginate(request, sorted(guardrails.approvals, key=lambda each: each.identity), "approvals"),
        "may_ask_for_servers": Kind.MCP_SERVER in guardrails.approved_only,
    }


def _restrictions(request: HttpRequest, laptop: Laptop) -> PlainData:
    """Page the restrictions, each with its latest request. Extensions that the laptop never had are kept apart."""
    restrictions = restrictions_on(laptop)
    asked_for = set(laptop.access_requests.values_list("tool_digest", flat=True))
    own = [each for each in restrictions if each.has_had_it or each.digest in asked_for]
    ahead = [each for each in restrictions if not (each.has_had_it or each.digest in asked_for)]
    if wanted := request.GET.get("q", "").strip():
        own = [each for each in own if each.is_named(wanted)]
    pages = {
        "restrictions": paginate(request, own, "restrictions", _SHORT_PAGE),
        "ahead": paginate(request, ahead, "ahead"),
    }
    shown = [each.digest for page in pages.values() for each in page]
    requests = {each.tool_digest: each for each in laptop.access_requests.filter(tool_digest__in=shown).order_by("pk")}
    for page in pages.values():
        page.object_list = [(each, requests.get(each.digest)) for each in page]
    return {**pages, "restricted": {each.digest for each in restrictions}}
