"""`fleetlens assess`: score a file of answers. No Django."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import yaml

from knowledge.encodings import read_text
from scanner.terminal import escape_unencodable_output, printable
from scoring.assessment.answers import InvalidAnswers, read_answers
from scoring.assessment.questions import CAVEAT, QUESTIONS
from scoring.assessment.result import AssessmentResult, assessment_json

#: Size of a file of answers for `fleetlens assess`.
_MAX_BYTES = 64 * 1024


class _Loader(yaml.SafeLoader):
    """A YAML loader that refuses a key which is given twice."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _each_once(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        return node


def assess_file(args: argparse.Namespace) -> None:
    is_piped = args.file == "-"
    source = "Standard input" if is_piped else args.file
    try:
        with sys.stdin.buffer if is_piped else Path(args.file).open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            _refuse(f"{source} is larger than {_MAX_BYTES // 1024} KiB.")
        result = AssessmentResult(read_answers(_parse(read_text(content))))
    except OSError as error:
        _refuse(f"{source} cannot be read: {error.strerror}.")
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        _refuse(f"{source}{line} is neither JSON nor YAML: {error.problem}.")
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        # PyYAML lets the built-in errors through for a value that does not fit its tag.
        _refuse(f"{source} is neither JSON nor YAML.")
    except InvalidAnswers as error:
        _refuse(f"{source} cannot be scored.", *(f"  {key}: {fault}" for key, fault in error.faults.items()))
    escape_unencodable_output()
    print(json.dumps(assessment_json(result), indent=2) if args.format == "json" else "\n".join(_lines(result)))


def _parse(text: str) -> object:
    """Parse JSON or YAML. JSON goes first, since YAML refuses the tabs that may indent it."""
    try:
        return json.loads(text, object_pairs_hook=_json_object)
    except json.JSONDecodeError:
        return yaml.load(text, _Loader)


def _json_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    _each_once(key for key, _ in pairs)
    return dict(pairs)


def _each_once(keys: Iterable[str]) -> None:
    """Refuse repeated keys, of which both parsers would silently keep the last."""
    if twice := [key for key, count in Counter(keys).items() if count > 1]:
        raise InvalidAnswers(dict.fromkeys(twice, "It is given twice."))


def _lines(result: AssessmentResult) -> Iterator[str]:
    lifted = f" ({result.level_by_score.name.title()} by its score, lifted by a red flag)"
    yield f"{result.level.name.title()}, {result.score} of 100{lifted if result.level > result.level_by_score else ''}"
    yield f"exposure / 25 × (1 - coverage) × 100 = {result.arithmetic}"
    yield "\nRed flags" if result.red_flags else "\nNo red flags"
    for flag in result.red_flags:
        yield f"  {flag.severity.name.title():<8}  {flag.id}: {flag.meaning}"
    if result.to_finish:
        yield "\nControls to finish, with the points that each removes"
    for each in result.to_finish:
        closes = f"; closes {', '.join(flag.id for flag in each.closes)}" if each.closes else ""
        yield f"  {each.points:>3}  {each.control.key:<{max(map(len, QUESTIONS))}}  now {each.answer}{closes}"
    if result.not_counted:
        yield f"\nNot counted: {', '.join(control.key for control in result.not_counted)}"
    yield f"\n{CAVEAT}"


def _refuse(message: str, *details: str) -> NoReturn:
    print(*map(printable, (f"fleetlens: {message}", *details)), sep="\n", file=sys.stderr)
    sys.exit(2)
