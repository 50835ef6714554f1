"""Changing the guardrails of the company or a group."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import transaction

from governance.enforcement.statuses import enqueue_affected_laptops
from governance.guardrails.approvals import allows_of_type
from governance.models import Guardrail, GuardrailMode
from governance.models.guardrails import GUARDRAILS
from jobs.locks import lock_pipeline
from scanner.decisions import APPROVED_ONLY_TYPES
from tenants import audit
from tenants.events import EventType
from tenants.models import Group


@transaction.atomic
def set_guardrails(
    modes: Mapping[str, str | None], group: Group | None, *, confirm_empty: bool = False, actor: str
) -> None:
    """Set the modes of the guardrails that are named. With None, a group follows the company, and the company has none.

    To start enforcing a list that has nothing on it takes `confirm_empty`.
    """
    lock_pipeline()
    group_id, before = group.pk if group else None, Guardrail.objects.modes()
    if group is None:
        modes = {name: None if mode == GuardrailMode.OFF else mode for name, mode in modes.items()}
    changed = {name: mode for name, mode in modes.items() if mode != before.own(group_id).get(name)}
    if not changed:
        return
    Guardrail.objects.filter(group=group, name__in=changed).delete()
    Guardrail.objects.bulk_create(
        Guardrail(name=name, group=group, mode=mode) for name, mode in changed.items() if mode
    )
    enforced_before = before.names(GuardrailMode.ENFORCE, group_id)
    for name in Guardrail.objects.modes().names(GuardrailMode.ENFORCE, group_id):
        if name not in enforced_before and not confirm_empty:
            _refuse_empty_list(name, group)
    enqueue_affected_laptops()
    unset = None if group else GuardrailMode.OFF.value
    for name, mode in changed.items():
        audit.record(
            actor,
            EventType.GUARDRAIL_CHANGED,
            GUARDRAILS[name].title,
            guardrail=name,
            scope=_scope(group),
            before=before.own(group_id).get(name, unset),
            after=mode or unset,
        )


def _refuse_empty_list(name: str, group: Group | None) -> None:
    if name in APPROVED_ONLY_TYPES and not allows_of_type(name, group).exists():
        message = (
            f"{GUARDRAILS[name].title}: none is approved for {_scope(group)}, so this would stop them all. "
            "Allow some first, or confirm the empty list."
        )
        raise ValidationError({"confirm_empty": message})


def _scope(group: Group | None) -> str:
    return f"the group {group}" if group else "the company"
