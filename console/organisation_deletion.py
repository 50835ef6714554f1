"""The `org delete` command."""

import sys
from argparse import Namespace

from django.core.exceptions import ValidationError

from console.administration import migrate_if_empty
from console.operations.retention.organisations import delete_organisation
from inventory.models import Laptop
from tenants.audit import COMMAND_LINE
from tenants.context import tenant
from tenants.models import Organisation


def delete_org(args: Namespace) -> None:
    migrate_if_empty()
    organisation = Organisation.objects.filter(slug=args.slug).first()
    if organisation is None:
        raise ValidationError(f"There is no organisation called {args.slug}.")
    if (_ask(organisation) if args.confirm is None else args.confirm) != organisation.slug:
        raise ValidationError(f"Nothing was deleted. Type the slug, or give --confirm {organisation.slug}.")
    _say("Deleting. If this is interrupted, run it again.")
    delete_organisation(organisation, actor=COMMAND_LINE, progress=lambda table, count: _say(f"{count:>12,} {table}"))
    _say(f"Deleted {organisation.slug}. Backups still hold it.")


def _ask(organisation: Organisation) -> str:
    with tenant(organisation.pk):
        laptops = Laptop.objects.count()
    _say(
        f"This deletes {organisation.slug} for good, with its audit log and everybody who is in no other organisation."
    )
    _say(f"Laptops: {laptops:,}. Members: {organisation.memberships.count():,}. Type its slug to go on:")
    return sys.stdin.readline().strip()


def _say(line: str) -> None:
    print(line, file=sys.stderr)
