"""Stores the fingerprints in a report as copies of credentials, and ends the copies that have gone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from operator import attrgetter

from inventory.models import Credential, CredentialCopy, Laptop
from inventory.unread import UnreadFiles
from scanner import report
from scanner.report import MAX_LIST_LENGTH, Tool
from tenants.bulk import insert

# A name and a kind are indexed together, and PostgreSQL refuses an entry of over 2,700 bytes.
_MAX_NAME_LENGTH = 200

_UPDATED = ("installation_key", "tool_id", "name", "line", "stale", "removed_at")
_columns = attrgetter(*_UPDATED)
_place = attrgetter("installation_key", "credential.fingerprint", "path", "name")


def store_credentials(
    laptop: Laptop, tools: Mapping[str, Tool], unread: UnreadFiles, now: datetime, *, fingerprinted: bool
) -> int:
    """Bring a laptop's copies up to date with its stored installations, and return how many are new.

    `tools` goes by installation key. A report that is not `fingerprinted` ends only the copies of removed tools.
    """
    reported = {
        (key, each.fingerprint, each.path, each.name): each for key, tool in tools.items() for each in _shortened(tool)
    }
    held = list(laptop.credential_copies.held().select_related("credential"))
    keys = {key for key, *_ in reported} | {copy.installation_key for copy in held}
    tool_ids = dict(laptop.installations.filter(key__in=keys).values_list("key", "tool"))

    def is_unread(copy: CredentialCopy) -> bool:
        if tool := tools.get(copy.installation_key):
            is_cut = len(tool.credentials) >= MAX_LIST_LENGTH
            return not fingerprinted or is_cut or unread.hides(copy.path, tool.user, tool.name)
        return copy.installation_key in tool_ids

    # A secret stays the same copy when its variable is renamed, or the entry that holds it is edited.
    unclaimed = defaultdict(list)
    for key, fingerprint, path, name in sorted(reported.keys() - set(map(_place, held))):
        unclaimed[tools[key].user, fingerprint, path].append((key, fingerprint, path, name))

    changed = []
    for copy in held:
        before, place = _columns(copy), _place(copy)
        heirs = unclaimed[copy.user, copy.credential.fingerprint, copy.path]
        if place not in reported and heirs and not is_unread(copy):
            place = heirs.pop()
        if seen := reported.pop(place, None):
            copy.installation_key, copy.tool_id = place[0], tool_ids[place[0]]
            copy.name, copy.line, copy.stale = seen.name, seen.line, False
        elif is_unread(copy):
            copy.stale = True
        else:
            copy.stale, copy.removed_at = False, now
        if before != _columns(copy):
            changed.append(copy)
    CredentialCopy.objects.bulk_update(changed, _UPDATED, batch_size=100)

    credential_ids = _ids_of({each.fingerprint for each in reported.values()})
    rows = (
        {"laptop_id": laptop.pk, "installation_key": key, "tool_id": tool_ids[key], "user": tools[key].user}
        | {"credential_id": credential_ids[each.fingerprint], "first_seen_at": now}
        | {"kind": each.kind, "name": each.name, "path": each.path, "line": each.line}
        for (key, *_), each in reported.items()
    )
    insert(CredentialCopy, rows)
    return len(reported)


def _shortened(tool: Tool) -> Iterator[report.Credential]:
    for each in tool.credentials:
        yield replace(each, name=each.name[:_MAX_NAME_LENGTH], kind=each.kind[:_MAX_NAME_LENGTH])


def _ids_of(fingerprints: Collection[str]) -> dict[str, int]:
    # Sorted, so that two laptops which bring the same news at once cannot deadlock.
    insert(Credential, ({"fingerprint": each} for each in sorted(fingerprints)), skip_existing=True)
    return dict(Credential.objects.filter(fingerprint__in=fingerprints).values_list("fingerprint", "pk"))
