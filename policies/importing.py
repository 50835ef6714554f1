"""Importing a file of policies: what it would change, and then all of that or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import transaction

from jobs.locks import lock_pipeline
from policies.definitions import PolicyAdjustment, PolicySpec
from policies.editing import audit_values, check_policy_limit, save_policy, validated_columns
from policies.files import PolicyFileEntry
from policies.models import Policy
from tenants.previews import check_previewed, preview_digest

RESULTS = ("created", "changed", "unchanged")


@dataclass(frozen=True)
class PolicyChange:
    """What importing one entry of a file would do to its policy."""

    entry: PolicySpec
    title: str
    result: str
    # The values of the fields that change.
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class ImportPreview:
    """What importing a file of policies would do."""

    policies: list[PolicyChange]

    @property
    def counts(self) -> dict[str, int]:
        results = Counter(change.result for change in self.policies)
        return {result: results[result] for result in RESULTS}

    @property
    def digest(self) -> str:
        return preview_digest(self.policies)


def preview_import(file: Sequence[PolicyFileEntry]) -> ImportPreview:
    """Return what importing a file would change. Raise the InvalidPolicy that importing would."""
    stored = {policy.key: policy for policy in Policy.objects.all()}
    check_policy_limit(sum(entry.spec.key not in stored for entry in file))
    return ImportPreview([_change(entry, stored.get(entry.spec.key)) for entry in file])


@transaction.atomic
def import_policies(file: Sequence[PolicyFileEntry], *, previewed: str | None = None, actor: str) -> dict[str, int]:
    """Save all of a file's policies, and count them by result. Those that it does not name stay as they are."""
    lock_pipeline()
    preview = preview_import(file)
    check_previewed(previewed, preview.digest)
    for change in preview.policies:
        save_policy(change.entry, actor=actor)
    return preview.counts


def _change(entry: PolicyFileEntry, policy: Policy | None) -> PolicyChange:
    if policy is None:
        values = validated_columns(entry.spec, Policy())
        given = {name: value for name, value in values.items() if name in entry.fields}
        return PolicyChange(entry.spec, values["title"], "created", {}, audit_values(given))
    spec = _with_choices_of(policy, entry)
    after = {name: value for name, value in validated_columns(spec, policy).items() if getattr(policy, name) != value}
    before = {name: getattr(policy, name) for name in after}
    result = "changed" if after else "unchanged"
    return PolicyChange(spec, policy.title, result, audit_values(before), audit_values(after))


def _with_choices_of(policy: Policy, entry: PolicyFileEntry) -> PolicySpec:
    """Return the entry's spec, keeping a built-in policy switched off or rescored unless the file says otherwise."""
    current = policy.spec
    if not isinstance(current, PolicyAdjustment):
        return entry.spec
    kept = {name: getattr(current, name) for name in {"enabled", "score"} - entry.fields}
    return msgspec.structs.replace(entry.spec, **kept)
