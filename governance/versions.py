"""Allows of some versions: reading what was written, and telling what the fleet has."""

from django.core.exceptions import ValidationError
from django.db.models import Count, Q, QuerySet
from django.template.defaultfilters import pluralize

from governance.models import Decision
from governance.models.targets import within_versions
from inventory.models import Configuration, Installation
from inventory.versions import versioned_package
from knowledge.version_ranges import is_plain_release, is_version, one_version, span_of_range, span_of_version

_MOST_OFFERED = 30


def read_versions(draft: Decision) -> None:
    """Fill in what a draft's `versions` stand for, or raise a ValidationError that names that field."""
    try:
        package = _package_of(draft)
        version = one_version(package, draft.versions)
        # A tag, or a plugin's version, can have any form.
        if version and (is_version(package, version) or _configurations(draft.tool_digest).filter(version=version)):
            draft.exact_version = version
            if is_plain_release(version):
                draft.version_start, draft.version_end = span_of_version(package, version)
        else:
            draft.version_start, draft.version_end = span_of_range(package, draft.versions)
    except ValueError as error:
        raise ValidationError({"versions": str(error)}) from None


def versions_in_use(tool_digest: str) -> list[tuple[str, int]]:
    """Return a tool's commonest versions, each with its number of laptops."""
    known = Installation.objects.filter(configuration__in=_configurations(tool_digest).exclude(version=""))
    counted = known.values_list("configuration__version").annotate(laptops=Count("laptop", distinct=True))
    return list(counted.order_by("-laptops", "configuration__version")[:_MOST_OFFERED])


def version_warning(draft: Decision) -> str | None:
    """Return a warning if laptops in a draft's scope have versions that it leaves out."""
    if not draft.versions:
        return None
    left_out = Installation.objects.filter(
        Q(laptop=draft.laptop) if draft.laptop else Q(laptop__group=draft.group) if draft.group else Q(),
        configuration__in=_configurations(draft.tool_digest).exclude(within_versions(draft)),
    )
    counts = left_out.aggregate(
        all=Count("laptop", distinct=True), unknown=Count("laptop", distinct=True, filter=Q(configuration__version=""))
    )
    if not counts["all"]:
        return None
    warning = (
        f"It does not cover what {counts['all']:,} laptop{pluralize(counts['all'], ' has,s have')} of {draft.identity}."
    )
    if counts["unknown"]:
        warning += f" On {counts['unknown']:,} the version is not pinned or not known, so it could be any."
    return warning


def _package_of(draft: Decision) -> str:
    if draft.action != Decision.Action.ALLOW:
        raise ValueError("Only an allow can be for some versions.")
    if draft.is_prefix or draft.origin_id:
        raise ValueError("Versions belong to one tool, not to a prefix, a repository or a pack.")
    if not (package := versioned_package(draft.kind, draft.identity)):
        raise ValueError(f"{draft.identity} has no versions. Packages, images, plugins, extensions and agents do.")
    return package


def _configurations(tool_digest: str) -> QuerySet[Configuration]:
    return Configuration.objects.of_identities([tool_digest])
