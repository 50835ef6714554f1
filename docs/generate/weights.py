"""The reference pages on how a blast radius and an assessment are scored."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from docs.generate.markdown import code, section
from knowledge.servers.catalogue import servers
from scoring.assessment.answers import Answers
from scoring.assessment.questions import CAPABILITIES, CONTROLS
from scoring.assessment.red_flags import RED_FLAGS, RedFlag
from scoring.blast.combinations import Combination, combinations_in
from scoring.blast.radius import CLASS_POINTS, CREDENTIAL_WORDS, FOLDER_WORDS
from scoring.blast.systems import BlastLevel, CredentialGrade, System
from scoring.capabilities import Capability


def _blast_radius() -> Iterator[str]:
    yield "# Blast radius weights\n"
    yield "[Blast radius](../using/blast-radius.md#how-it-is-scored) explains how these add up.\n"
    yield from section("Levels", ("Level", "From"), ((level.name.title(), str(level.value)) for level in BlastLevel))
    classes = ((code([each]), each.meaning, str(CLASS_POINTS.get(each, 0))) for each in Capability)
    yield from section("Capability classes", ("Class", "A tool of this class", "Points, counted once"), classes)
    for title, grades in (("Credentials", CREDENTIAL_WORDS.items()), ("Folders", FOLDER_WORDS.items())):
        rows = ((code([str(grade)]), words, str(grade.value)) for grade, words in grades)
        yield from section(title, ("Grade", "Meaning", "Points"), rows)
    pairs = zip(_all_combinations(approval_off=False), _all_combinations(approval_off=True), strict=True)
    floors = ((code([asked.name]), asked.meaning, _floor(asked), _floor(unasked)) for asked, unasked in pairs)
    yield from section("Combinations", ("Combination", "Meaning", "Floor", "Floor if no step asks a person"), floors)
    yield f"## The {len(servers())} servers in the catalogue\n"
    yield ", ".join(sorted((server.title for server in servers()), key=str.casefold)) + "."


def _all_combinations(*, approval_off: bool) -> list[Combination]:
    """Find every combination, by scoring one system that can do everything."""
    everything = frozenset(Capability)
    return combinations_in(
        [System("", classes=everything, credential=CredentialGrade.PRODUCTION, approval_off=approval_off)]
    )


def _floor(combination: Combination) -> str:
    return "none" if combination.floor is None else combination.floor.name.title()


def _assessment() -> Iterator[str]:
    yield "# Assessment questions\n"
    yield "[Assessments](../using/assessment.md) explains how the answers are scored."
    yield "LLM numbers are those of OWASP's 2025 list, and ASI numbers those of its 2026 agentic list.\n"
    capabilities = (
        (code([each.key]), f"{each.text} {each.hint}", str(each.weight), each.references) for each in CAPABILITIES
    )
    yield from section("Capabilities", ("Key", "Question", "Points", "References"), capabilities)
    controls = (
        (
            code([each.key]),
            f"{each.text} {each.hint}",
            str(each.weight),
            code(each.counts_with) or "always",
            each.references,
        )
        for each in CONTROLS
    )
    yield from section("Controls", ("Key", "Question", "Weight", "Applies with any of", "References"), controls)
    header = ("Flag", "Severity", "Meaning", "Raised by", "Closed by")
    yield from section("Red flags", header, map(_red_flag, RED_FLAGS))


def _red_flag(flag: RedFlag) -> tuple[str, ...]:
    raised_by = "; or ".join(" and ".join(f"`{key}`" for key in keys) for keys in _smallest_triggers(flag))
    answers = "`yes` or `partial`" if flag.partial_closes else "`yes`"
    closed_by = " or ".join(f"`{key}`" for key in flag.controls)
    return code([flag.id]), flag.severity.name.title(), flag.meaning, raised_by, f"{answers} to {closed_by}"


def _smallest_triggers(flag: RedFlag) -> Iterable[tuple[str, ...]]:
    """Find the sets of capabilities to which a flag applies, leaving out any that contains another."""
    keys = [each.key for each in CAPABILITIES]
    found: list[tuple[str, ...]] = []
    for size in range(1, len(keys) + 1):
        for chosen in combinations(keys, size):
            if flag.applies(Answers(frozenset(chosen), {})) and not any(set(each) < set(chosen) for each in found):
                found.append(chosen)
    return found


PAGES = {"blast-radius.md": _blast_radius, "assessment.md": _assessment}
