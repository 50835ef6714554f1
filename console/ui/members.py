"""The pages for members, invitations and sign-in rules."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from console.filters.administration import MemberFilter
from console.sign_in.oidc import redirect_uri
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing, paginate
from console.web.links import server_url
from tenants.invitations import invite, revoke_invitations
from tenants.members import change_role, remove_member
from tenants.models import IdentityProvider, Invitation, Membership, Role
from tenants.sign_in import MAX_SECRET_LENGTH, change_requirements, provider_is_verified, remove_provider, set_provider


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254, label="Email address")
    role = forms.ChoiceField(choices=Role.choices)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def member_list(request: MemberRequest) -> HttpResponse:
    """List members and invite one. A new link is shown in this response: a redirect would have to store it."""
    form, invited = InvitationForm(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        try:
            invited = invite(**form.cleaned_data, server_url=server_url(request), actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if invited.link is None:
                return redirect(address(request, "members"))
            form = InvitationForm()
    context = {
        "form": form,
        "invited": invited,
        "sends_email": bool(settings.EMAIL_URL),
        "roles": Role.choices,
        "listing": listing(request, MemberFilter, Membership.objects.by_email()),
        "invitations": paginate(request, Invitation.objects.open(), "invitations", size=10),
    }
    return render(request, "people/members.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ADMIN)
def set_role(request: MemberRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Membership.objects.in_tenant(), pk=pk)
    try:
        role = forms.ChoiceField(choices=Role.choices).clean(request.POST.get("role"))
        change_role(member.user.email, role, actor=request.membership.user.email)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(address(request, "members"))
    messages.success(request, f"{member.user.email} now has the role {role}.")
    return redirect(address(request, "overview" if member == request.membership else "members"))


@member_view(post=Role.ADMIN)
def remove(request: MemberRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Membership.objects.in_tenant(), pk=pk)
    try:
        remove_member(member.user.email, actor=request.membership.user.email)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(address(request, "members"))
    messages.success(request, f"{member.user.email} is removed. Any API tokens and invitations of theirs are revoked.")
    return redirect("home" if member == request.membership else address(request, "members"))


@member_view(post=Role.ADMIN)
def revoke_invitation(request: MemberRequest, pk: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.open(), pk=pk)
    revoke_invitations(Invitation.objects.open().filter(pk=pk), actor=request.membership.user.email)
    messages.success(request, f"The invitation to {invitation} is revoked.")
    return redirect(address(request, "members"))


class ProviderForm(forms.Form):
    issuer = forms.CharField(max_length=500, widget=forms.URLInput({"placeholder": "https://login.example.com"}))
    client_id = forms.CharField(max_length=500)
    client_secret = forms.CharField(
        max_length=MAX_SECRET_LENGTH, required=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    trusts_unverified_email = forms.BooleanField(
        required=False,
        label="Trust addresses that the provider has not verified",
        help_text="Only if nobody can choose their own address there, as when Okta takes its users from a directory. "
        "It has no effect with Google.",
    )


@sensitive_post_parameters("client_secret")
@member_view(get=Role.ADMIN, post=Role.ADMIN)
def rules_page(request: MemberRequest) -> HttpResponse:
    provider, slug = IdentityProvider.objects.first(), request.membership.organisation.slug
    stored = model_to_dict(provider, ProviderForm.base_fields) if provider else {}
    form = ProviderForm(request.POST if request.method == "POST" else None, initial=stored)
    if form.is_valid():
        try:
            set_provider(**form.cleaned_data, actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, "Provider saved. Test it by signing in through it.")
            return redirect(address(request, "sign_in_rules"))
    context = {
        "form": form,
        "provider": provider,
        "is_proved": provider_is_verified(),
        "redirect_uri": redirect_uri(request, slug),
        "sign_in_url": f"{server_url(request)}{reverse('sso')}?organisation={slug}",
    }
    return render(request, "people/sign_in_rules.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ADMIN)
def set_requirements(request: MemberRequest) -> HttpResponse:
    requirements = {
        name: request.POST[name] == "on" for name in ("requires_sso", "requires_totp") if name in request.POST
    }
    try:
        change_requirements(**requirements, actor=request.membership.user.email)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(address(request, "sign_in_rules"))


@member_view(post=Role.ADMIN)
def delete_provider(request: MemberRequest) -> HttpResponse:
    try:
        remove_provider(actor=request.membership.user.email)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, "The provider is removed, and the sessions that came through it have ended.")
    return redirect(address(request, "sign_in_rules"))
