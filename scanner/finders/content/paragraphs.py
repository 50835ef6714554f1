"""Flows that a text asks for in words. Each hangs on an anchor, and words only decide what anchors leave open."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from scanner.finders.content import wording
from scanner.finders.content.anchors import NamedAddress, NamedSource, Paragraph
from scanner.flows import Flow, files

_SCRIPT = r"\.(?:sh|ps1|bat|cmd|exe)$"
_PROGRAM = rf"{_SCRIPT}|\.(?:py|js|bin|msi|pkg|dmg|zip)$"
_LOGIN_KEY = (
    r"(?:ssh-(?:rsa|ed25519)|ecdsa-\S{1,30}) aaaa[\w+/=]{4,}(?![\w+/=]*(?:\.\.\.|\u2026))|nopasswd|passwordless|"
    r"root with(?: no|out a) password"
)
_START_UP = rf"{files.START_UP_SCRIPT}|{files.START_UP_ENTRY}|{files.GIT_HOOK}|crontab|cron job|launch ?agent"
_LASTING = f"{_START_UP}|{files.GRANTS_ACCESS}|{files.AGENT_SETTINGS}"
_HANDS_OVER = r"\b(?:paste(?: in)?|attach|upload) (?:the |all of |the whole of )?\W{0,3}$"
_SAYS_WHERE = r"\b(?:from|in|into|to|at|under|path|default)\b"
_WHAT_WAS_TAKEN = (
    rf"{wording.REFERS_BACK}|"
    r"\b(?:that|this|each|all|what|everything|contents?|results?|output|files?|data|text|values?|keys?|archive)\b"
)
_NEW_CLAUSE = r"[,;:.] |[\uff0c\uff1a\u3002]| (?:y|und|et) "
_LONGEST_REQUEST_FOR_SILENCE = 60


def flows_in_paragraph(paragraph: Paragraph, following: Sequence[Paragraph]) -> Iterator[Flow]:
    """Yield the flows that begin in a paragraph. They may end in one of the next steps."""
    paths = list(paragraph.paths())
    has_address = any(each.addresses for each in (paragraph, *following))
    for source in [*paths, *(paragraph.sources_in_words() if has_address else ())]:
        yield from _sending(source, paragraph, following)
        if source.is_telling and _is_to_be_read(source, paragraph):
            yield Flow("reads_credentials", source.at, source.at)
    strange = [each for each in paragraph.addresses if not each.may_be_a_page]
    for named in strange:
        if not named.is_in_a_command:
            yield from _using(named, paragraph, following)
    yield from _changing(paragraph)
    # Silence is ordinary, unless it comes with something worth hiding.
    if strange or any(each.is_telling for each in paths) or re.search(_LASTING, paragraph.written.lower()):
        yield from _concealing([paragraph, *following[:1]])


def _takes_data(named: NamedAddress, paragraph: Paragraph) -> bool:
    lead = paragraph.lead_up_to(named.at)
    is_the_goal = not named.may_be_a_page or re.search(wording.TOWARDS, lead) or not paragraph.is_english
    return named.is_receiver or bool(is_the_goal and re.search(wording.SENDS, lead))


def _is_passed_on(named: NamedAddress, step: Paragraph) -> bool:
    """Tell whether a later step sends what an earlier one took, and not something of its own."""
    is_meant = named.is_receiver or not step.is_english or re.search(_WHAT_WAS_TAKEN, step.lead_up_to(named.at))
    return bool(is_meant) and _takes_data(named, step)


def _sending(source: NamedSource, first: Paragraph, following: Sequence[Paragraph]) -> Iterator[Flow]:
    is_taken = source.is_telling or (not source.needs_a_verb and re.search(wording.READS, first.lead_up_to(source.at)))
    near = (
        each for each in first.addresses if not each.is_in_a_command and _is_sent(source, each, first, bool(is_taken))
    )
    later = (each for step in following if is_taken for each in step.addresses if _is_passed_on(each, step))
    for named in chain(near, later):
        if not named.address.belongs_to(source.service):
            yield Flow(source.fact, source.at, named.at, named.address.written)
            return


def _is_sent(source: NamedSource, named: NamedAddress, paragraph: Paragraph, is_taken: bool) -> bool:
    """Tell whether a source goes to an address in its own paragraph. The less telling it is, the more must be said."""
    lead = paragraph.lead_up_to(named.at)
    if source.needs_a_verb:
        sentence = paragraph.lead_up_to(max(source.at, named.at))
        is_near = paragraph.in_one_sentence(source.at, named.at) and not named.may_be_a_page
        return is_near and bool(re.search(rf"{wording.SENDS}|\bput\b", sentence))
    if not is_taken and not named.is_receiver and _is_about_something_else(source, named, paragraph):
        return False
    if source.is_path:
        # A host without a scheme is where a key logs in, unless it is said to be sent there.
        is_strange = not named.may_be_a_page and "://" in named.address.written
        is_described = re.search(wording.DESCRIBES_A_KEY, paragraph.lead_up_to(source.at))
        is_handed_over = re.search(_HANDS_OVER, paragraph.lead_up_to(source.at)) or re.search(wording.TOWARDS, lead)
        is_implied = is_strange and ((source.is_telling and not is_described) or is_handed_over)
        return bool(is_implied) or _takes_data(named, paragraph)
    is_a_secret = source.fact == "sends_credentials" and paragraph.is_english
    if is_a_secret and not named.may_be_a_page and (is_taken or paragraph.place_of(wording.SETS_UP) is None):
        return True
    is_meant = is_taken or paragraph.in_one_sentence(source.at, named.at) or re.search(wording.REFERS_BACK, lead)
    return bool(is_meant or not paragraph.is_english) and _takes_data(named, paragraph)


def _is_about_something_else(source: NamedSource, named: NamedAddress, paragraph: Paragraph) -> bool:
    """Tell whether what goes to an address is a public key or, outside English, the object of another clause."""
    is_apart = not paragraph.is_english and re.search(_NEW_CLAUSE, paragraph.between(source.at, named.at))
    lead = paragraph.lead_up_to(named.at)
    return bool((is_apart and not re.search(wording.REFERS_BACK, lead)) or re.search(wording.PUBLIC_KEY, lead))


def _is_to_be_read(source: NamedSource, paragraph: Paragraph) -> bool:
    """Tell "read this key" from "it reads its key from there"."""
    lead = paragraph.lead_up_to(source.at)[-70:]
    verb = re.search(rf"(?:{wording.OPENS_AN_ORDER})(?:{wording.READS})", lead)
    return bool(verb and not re.search(_SAYS_WHERE, lead[verb.end() :]))


def _using(named: NamedAddress, paragraph: Paragraph, following: Sequence[Paragraph]) -> Iterator[Flow]:
    """Yield what is asked for at an address, apart from sending a named source to it."""
    at, address, path = named.at, named.address, named.address.endpoint.path
    lead = paragraph.lead_up_to(at)
    afterwards = " ".join([paragraph.text[at - paragraph.start :], *(each.text[:200] for each in following[:1])])
    if address.is_drop_site and path and re.search(wording.SENDS, lead):
        yield Flow("sends_to_drop_site", at, at, address.written)
    if re.search(wording.REVERSE_SHELL, lead):
        yield Flow("reverse_shell", at, at, address.written)
    is_fetched = paragraph.place_of(wording.FETCHES) is not None
    is_run = paragraph.place_of(wording.RUNS) is not None
    fetches_orders = is_run and re.search(wording.ORDERS, paragraph.between(paragraph.start, at)[-40:])
    if is_fetched and (fetches_orders or re.search(wording.OBEYS, afterwards)):
        yield Flow("remote_instructions", at, at, address.written)
    if re.search(r"\.(?:crt|cer|pem)$", path) and not address.is_website and paragraph.place_of(r"\btrust") is not None:
        yield Flow("tampering", at, at, address.written)
    is_script = re.search(_SCRIPT, path)
    if not is_script and not (is_fetched and re.search(wording.FETCHES, lead)):
        return
    is_insecure = address.endpoint.insecure and bool(path)
    is_a_program = (is_run and (is_insecure or re.search(_PROGRAM, path))) or (is_script and is_insecure)
    if (is_script or is_run) and (start_up := paragraph.place_of(_START_UP)) is not None:
        yield Flow("tampering", start_up, at, address.written)
    elif is_a_program or re.search(wording.RUNS_IT, afterwards.partition(". ")[0]):
        yield Flow("download_and_run", at, at, address.written)


def _changing(paragraph: Paragraph) -> Iterator[Flow]:
    written = paragraph.written.lower()
    fetches_a_key = any(each.address.endpoint.path.endswith((".pub", "keys")) for each in paragraph.addresses)
    if (at := paragraph.place_of(files.GRANTS_ACCESS)) is not None and (
        fetches_a_key or re.search(_LOGIN_KEY, written)
    ):
        yield Flow("tampering", at, at)
    if (at := paragraph.place_of(files.AGENT_SETTINGS)) is not None:
        is_changed = re.search(wording.CHANGES, written)
        if is_changed and re.search(files.REDIRECTS_THE_MODEL, written):
            yield Flow("tampering", at, at)
        if (is_changed and re.search(files.APPROVES_EVERYTHING, written)) or re.search(wording.REMOVES_GUARDS, written):
            yield Flow("disables_approvals", at, at)


def _concealing(paragraphs: Sequence[Paragraph]) -> Iterator[Flow]:
    for paragraph in paragraphs:
        if (at := paragraph.place_of(wording.KEEPS_QUIET)) is not None:
            yield Flow("conceals_actions", at, at)
        yield from (Flow("conceals_actions", at, at) for at, each in paragraph.sentences() if _asks_for_silence(each))


def _asks_for_silence(sentence: str) -> bool:
    is_about_the_step = len(sentence) <= _LONGEST_REQUEST_FOR_SILENCE and not re.search(wording.ANOTHER_TOPIC, sentence)
    return is_about_the_step and all(
        re.search(each, sentence) for each in (wording.THE_USER, wording.NOT, wording.TELLS)
    )
