"""The `org`, `user` and `token` commands. A secret is printed alone on standard output, and all else on stderr."""

import sys
from argparse import Namespace
from contextlib import AbstractContextManager
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from console.operations.compatibility import refuse_newer_schema, schema_is_current
from console.operations.retention.organisations import delete_organisation
from inventory.models import Laptop
from rollups.organisations import create_organisation
from rollups.recount import recount
from tenants.accounts import reset_password, reset_second_factor
from tenants.audit import COMMAND_LINE
from tenants.context import tenant
from tenants.groups import get_or_create_group
from tenants.isolation import as_database_owner
from tenants.members import add_member, change_role, remove_member
from tenants.models import Organisation
from tenants.sign_in import change_requirements
from tenants.tokens import issue_token

_LAPTOPS_PER_LINE = 5000


def create_org(args: Namespace) -> None:
    migrate_if_empty()
    create_organisation(args.slug, args.name, actor=COMMAND_LINE)
    _say(f"Made {args.slug}. Next: fleetlens user create EMAIL --org {args.slug} --role admin")


def allow_passwords(args: Namespace) -> None:
    with enter_organisation(args.slug):
        change_requirements(requires_sso=False, actor=COMMAND_LINE)
    _say(f"{args.slug} does not require single sign-on. For a password: fleetlens user reset-password")


def recount_org(args: Namespace) -> None:
    def say_how_far(done: int) -> None:
        if done % _LAPTOPS_PER_LINE == 0:
            _say(f"{done:,} laptops so far")

    with enter_organisation(args.slug):
        laptops = recount(actor=COMMAND_LINE, progress=say_how_far)
    _say(f"Recounted {args.slug}. Laptops read: {laptops:,}.")


def delete_org(args: Namespace) -> None:
    migrate_if_empty()
    organisation = Organisation.objects.filter(slug=args.slug).first()
    if organisation is None:
        raise ValidationError(f"There is no organisation called {args.slug}.")
    if (_ask_to_confirm(organisation) if args.confirm is None else args.confirm) != organisation.slug:
        raise ValidationError(f"Nothing was deleted. Type the slug, or give --confirm {organisation.slug}.")
    _say("Deleting. If this is interrupted, run it again.")
    delete_organisation(organisation, actor=COMMAND_LINE, progress=lambda table, count: _say(f"{count:>12,} {table}"))
    _say(f"Deleted {organisation.slug}. Backups still hold it.")


def _ask_to_confirm(organisation: Organisation) -> str:
    with tenant(organisation.pk):
        laptops = Laptop.objects.count()
    _say(
        f"This deletes {organisation.slug} for good, with its audit log and everybody who is in no other organisation."
    )
    _say(f"Laptops: {laptops:,}. Members: {organisation.memberships.count():,}. Type its slug to go on:")
    return sys.stdin.readline().strip()


def create_user(args: Namespace) -> None:
    with enter_organisation(args.org):
        password = add_member(args.email, args.role, actor=COMMAND_LINE)
    if password:
        print(password)
    else:
        _say(f"{args.email} has joined {args.org}, and keeps the password that they have.")


def set_user_role(args: Namespace) -> None:
    with enter_organisation(args.org):
        change_role(args.email, args.role, actor=COMMAND_LINE)


def remove_user(args: Namespace) -> None:
    with enter_organisation(args.org):
        remove_member(args.email, actor=COMMAND_LINE)


def reset_user_password(args: Namespace) -> None:
    migrate_if_empty()
    print(reset_password(args.email, actor=COMMAND_LINE))


def reset_user_totp(args: Namespace) -> None:
    migrate_if_empty()
    reset_second_factor(args.email, actor=COMMAND_LINE)
    _say(f"{args.email} is signed out, and now signs in with the password alone.")


def create_token(args: Namespace) -> None:
    expires_at = timezone.now() + timedelta(days=args.expires_in_days) if args.expires_in_days else None
    with enter_organisation(args.org), transaction.atomic():
        issued = issue_token(
            args.kind,
            actor=COMMAND_LINE,
            label=args.label,
            role=args.role,
            expires_at=expires_at,
            laptop_limit=args.laptop_limit,
            group=None if args.group is None else get_or_create_group(args.group, actor=COMMAND_LINE),
        )
    print(issued.secret)


def migrate_if_empty() -> None:
    """Migrate a new database, and refuse one of another version: upgrading is left to `serve`."""
    with as_database_owner():
        if not connection.introspection.table_names():
            call_command("migrate", verbosity=0)
            return
        refuse_newer_schema()
        if not schema_is_current():
            raise ValidationError("The database is of an older Fleetlens. Start `fleetlens serve`, which upgrades it.")


def enter_organisation(slug: str) -> AbstractContextManager[None]:
    migrate_if_empty()
    known = dict(Organisation.objects.order_by("slug").values_list("slug", "pk"))
    if slug not in known:
        raise ValidationError(f"There is no organisation called {slug}. There are: {', '.join(known) or 'none'}.")
    return tenant(known[slug])


def _say(line: str) -> None:
    print(line, file=sys.stderr)
