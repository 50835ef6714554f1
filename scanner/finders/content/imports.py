"""Flows that begin in one script and end in another that it loads, or that loads it."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from scanner.finders.content.excerpts import FLOW_LINE_LENGTH, excerpt_at
from scanner.finders.content.passages import line_at
from scanner.finders.content.references import references_in
from scanner.flows import OF_A_HOOK, Code, flows_in, with_weaker_forms
from scanner.flows.screening import may_flow
from scanner.report import Evidence

#: Characters of a script and of those that it loads, beyond which data is followed only within each.
MAX_LINKED_LENGTH = 40_000


class Script(NamedTuple):
    path: str
    text: str
    language: str


def signals_among(scripts: Mapping[Path, Script]) -> dict[str, Evidence]:
    """Follow data between the scripts of a folder, from each to those beside it that it names."""
    found: dict[str, Evidence] = {}
    if len(scripts) > 1 and may_flow("\n".join(each.text for each in scripts.values()), "shell"):
        for path, script in scripts.items():
            named = dict.fromkeys(
                Path(os.path.normpath(path.parent / each.path)) for each in references_in(script.text)
            )
            found = (
                signals_across(script, [scripts[each] for each in named if each in scripts and each != path]) | found
            )
    return found


def signals_across(script: Script, loaded: Sequence[Script]) -> dict[str, Evidence]:
    scripts = [*(each for each in loaded if each.language == script.language), script]
    starts = list(accumulate((len(each.text) + 1 for each in scripts), initial=0))
    if len(scripts) < 2 or starts[-1] > MAX_LINKED_LENGTH:
        return {}
    whole = "\n".join(each.text for each in scripts)
    pieces = [Code(each.text, each.language, start) for each, start in zip(scripts, starts)]
    found: dict[str, Evidence] = {}
    for flow in flows_in(pieces) if may_flow(whole, script.language) else ():
        source, sink = (bisect_right(starts, offset) - 1 for offset in (flow.source, flow.sink))
        if source != sink and flow.fact not in OF_A_HOOK:
            lines = [line_at(scripts[n].text, at - starts[n]) for n, at in ((source, flow.source), (sink, flow.sink))]
            name = scripts[source].path.rpartition("/")[2][-30:]
            quoted = [excerpt_at(whole, offset, FLOW_LINE_LENGTH - 15) for offset in (flow.source, flow.sink)]
            excerpt = f"{name}:{lines[0]}: {quoted[0]}\n{lines[1]}: {quoted[1]}"
            found.setdefault(flow.fact, Evidence(scripts[sink].path, lines[1], excerpt))
    return with_weaker_forms(found)
