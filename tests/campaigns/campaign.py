"""A campaign, driven as an analyst and the periodic task drive it."""

from datetime import timedelta
from unittest.mock import patch

from django.utils import timezone

from campaigns.models import Campaign
from campaigns.tasks import sweep
from inventory.models import Laptop
from tests.support.homes import desktop, npx

POLICY = "fl.mcp.floating-version"
FLOATING, PINNED = desktop(mail=npx("mailer")), desktop(mail=npx("mailer@1.0.0"))


def later(**interval):
    return patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(**interval))


def terms(days=7, **more):
    return {"policy": POLICY, "due_on": str(timezone.now().date() + timedelta(days=days)), **more}


def enrol(company, owners):
    """Laptops that fail the policy, each with its owner's address."""
    report = company.scan(FLOATING)
    for name, address in owners.items():
        company.send(name, report)
        edit(company, name, owner_email=address)
    company.settle()


def edit(company, laptop, **values):
    with company.inside():
        assert Laptop.objects.filter(name=laptop).update(**values) == 1


def start(company, **more):
    answer = company.call("POST", "/campaigns", terms(**more))
    assert answer.status_code == 201, answer.content
    return f"/campaigns/{answer.json()['id']}"


def check_campaigns(company):
    with company.inside():
        Campaign.objects.update(round_due_at=timezone.now())
    sweep()


def by_laptop(company, campaign, field="reason"):
    return {row["name"]: row[field] for row in company.rows(f"{campaign}/laptops")}
