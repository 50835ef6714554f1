"""Getting an organisation ready for the pipeline: when it is made, and after an upgrade."""

import re

from django.core.exceptions import ValidationError
from django.db import transaction

from governance.reviews import cover_catalogue, cover_new_traits
from jobs.queue import retry_everything
from policies.catalogue import builtin_policies
from policies.editing import sync_policies
from reach.blast_radii import enqueue_outdated_blast_radii
from tenants import audit
from tenants.context import tenant
from tenants.events import EventType
from tenants.models import Organisation


@transaction.atomic
def create_organisation(slug: str, name: str = "", *, actor: str, is_demo: bool = False) -> Organisation:
    """Create an organisation with the built-in policies, without which every tool would pass."""
    if not re.fullmatch(r"[\w-]{1,50}", slug, re.ASCII):
        raise ValidationError(f"{slug!r} will not do as a slug: use up to 50 letters, digits, hyphens or underscores.")
    if Organisation.objects.filter(slug__iexact=slug).exists():
        raise ValidationError(f"There is already an organisation called {slug}.")
    organisation = Organisation(slug=slug, name=name or slug, is_demo=is_demo)
    organisation.clean_fields()
    organisation.save()
    with tenant(organisation.pk):
        sync_policies(builtin_policies())
        audit.record(actor, EventType.ORGANISATION_CREATED, slug)
    return organisation


def upgrade_organisations() -> None:
    """Give every organisation this release's policies and server catalogue, and retry its failed jobs."""
    for organisation in Organisation.objects.all():
        with tenant(organisation.pk), transaction.atomic():
            sync_policies(builtin_policies())
            cover_new_traits()
            if enqueue_outdated_blast_radii():
                cover_catalogue()
            retry_everything()
