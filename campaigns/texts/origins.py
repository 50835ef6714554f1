"""The email to an owner of repositories or packs.

They may have neither an account nor a laptop, so it holds all that they need. It names no person, no laptop and no
path outside the repository, and quotes no excerpt, which may be of someone's uncommitted work.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from campaigns.models import Campaign
from campaigns.responsibility import is_grave
from campaigns.texts.parts import EmailText, due_day, labelled, lines, notes, opening, share_a_day, short, soonest
from inventory.models import Origin, OriginKind
from policies.remedies import Fix
from rollups.models import Cause, CauseFinding
from rollups.queries.causes import FindingOnLaptop, by_edit, example_findings
from scoring.levels import level_of

#: Causes that one email to the owner of repositories or packs explains.
MOST_CAUSES = 50
#: Lines of one cause that such an email explains.
MOST_LINES = 10
_MOST_ADVISORIES = 10

_PLURALS = {OriginKind.REPOSITORY: "repositories", OriginKind.PACK: "packs"}
_ABOUT_COMMANDS = (
    "Run a command at the top of a clone. It shows the change, asks, and keeps a backup. If your computer has no"
    " fleetlens-scan, make the same change by hand."
)
_GRAVE = "A change here does not undo what has already run on laptops. Tell the security team what you know of it."


class _Edit(NamedTuple):
    cause: Cause
    finding: FindingOnLaptop
    fix: Fix | None
    # Of those that ask for it, the soonest due.
    campaign: Campaign


def about_origins(asked: Mapping[Origin, Sequence[Campaign]]) -> EmailText:
    """Write an owner's email, given the campaigns that ask about each of their repositories and packs."""
    campaigns = [campaign for each in asked.values() for campaign in each]
    parts = list(_parts(asked))
    edits = [each for each in parts if isinstance(each, _Edit)]
    dated = [each.campaign for each in edits] or campaigns
    first, *more = asked
    kinds = " and ".join(plural for kind, plural in _PLURALS.items() if any(each.kind == kind for each in asked))
    which = f"{len(asked)} {kinds}" if more else f"a {first.kind}"
    paragraphs = [
        opening(dated, f"the AI tools' files in {which} that you own"),
        *notes(campaigns),
        *(_explained(each, dated=not share_a_day(dated)) if isinstance(each, _Edit) else each for each in parts),
        _ABOUT_COMMANDS if any(each.fix for each in edits) else "",
        "The lines are those of one laptop's copy, which may be behind yours. Once your change is published, each"
        " laptop counts as fixed when it has taken it, so you need not reply. If you are not the owner, please tell the"
        " security team.",
    ]
    return EmailText.of(dated, f"AI tools' files in {which if more else first.name}", paragraphs)


def _parts(asked: Mapping[Origin, Sequence[Campaign]]) -> Iterator[str | _Edit]:
    """Yield each origin's heading and edits, worst first, and a line wherever some are left out."""
    room = MOST_CAUSES
    for origin, campaigns in sorted(asked.items(), key=lambda item: item[0].name):
        covered = {policy_id for each in campaigns for policy_id in each.policies()}
        stored = CauseFinding.objects.filter(cause__origin=origin, policy__in=covered)
        causes = Cause.objects.worst_first().filter(pk__in=stored.values("cause"))
        shown = list(causes[:room])
        room -= len(shown)
        yield _heading(origin, stored.values("laptop").distinct().count())
        for cause in shown:
            edits = by_edit(cause, example_findings(cause, covered))
            for finding, _ in edits[:MOST_LINES]:
                asking = [each for each in campaigns if each.covers(finding.policy)]
                yield _Edit(cause, finding, _portable_fix(cause, finding), soonest(asking or campaigns))
            yield _more(len(edits) - MOST_LINES, "lines of that file")
        yield _more(causes.count() - len(shown), "causes")


def _heading(origin: Origin, laptop_count: int) -> str:
    reach = f"{laptop_count:,} laptops" if laptop_count != 1 else "1 laptop"
    return f"== {origin.get_kind_display()} {short(origin.name, 300)}: found on {reach} =="


def _explained(edit: _Edit, *, dated: bool) -> str:
    cause, finding, fix, campaign = edit
    policy, advisories = finding.policy, finding.finding.advisories
    return lines(
        f"{level_of(policy.score).title()} {policy.score}: {short(policy.title, 200)}",
        labelled("File", _place(cause, finding.evidence[0])),
        labelled("Due", due_day(campaign)) if dated else "",
        labelled("Why it matters", policy.why),
        *(labelled("Advisory", _advisory(each)) for each in advisories[:_MOST_ADVISORIES]),
        _more(len(advisories) - _MOST_ADVISORIES, "advisories"),
        *(_changes(fix) if fix else ()),
        labelled("How to fix it", policy.fix) if not fix or fix.switches_off else "",
        _GRAVE if is_grave(policy) else "",
    )


def _place(cause: Cause, evidence: Mapping[str, Any]) -> str:
    # A pack is also named in a client's own files, whose paths are a laptop's.
    if not _root(cause, evidence["path"]):
        return ""
    return short(cause.path, 300) + (f", line {evidence['line']}" if evidence["line"] else "")


def _root(cause: Cause, path: str) -> str:
    """Return the folder, with its slash, that holds a cause's file on a laptop. Empty if the file is outside it."""
    return path.removesuffix(cause.path)


def _portable_fix(cause: Cause, finding: FindingOnLaptop) -> Fix | None:
    """Return the finding's fix if it changes only the cause's file, so that it holds for every clone."""
    fix, path = finding.fix, finding.evidence[0]["path"]
    is_portable = fix and fix.repository and _root(cause, path) and all(each.place.path == path for each in fix.changes)
    return fix if is_portable else None


def _changes(fix: Fix) -> Iterator[str]:
    for change in fix.edits:
        yield labelled("The change", short(change.text, 400))
        if change.before:
            yield f"  - {short(change.before, 200)}\n  + {short(change.after, 200)}"
    yield f"The command{', for PowerShell' if fix.os == 'windows' else ''}:\n  {fix.command}"


def _advisory(advisory: Mapping[str, Any]) -> str:
    fixed_in = " and ".join(advisory.get("fixed_in") or ())
    where = f" in {short(advisory['path'][-1], 100)}" if "path" in advisory else ""
    return f"{advisory['name']}{where}: {advisory['summary']}" + (f" Fixed in {fixed_in}." if fixed_in else "")


def _more(count: int, what: str) -> str:
    return f"The security team can show you more {what}: this email leaves out {count:,}." if count > 0 else ""
