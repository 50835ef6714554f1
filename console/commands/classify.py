"""`fleetlens classify`: the classes proposed for each tool in a `tools/list` answer. No Django."""

import argparse
import json
import sys
from pathlib import Path
from typing import NoReturn

from knowledge.classifier import MAX_BYTES, InvalidToolList, classify
from scoring.capabilities import sort_capabilities


def classify_file(args: argparse.Namespace) -> None:
    is_piped = str(args.file) == "-"
    source = "Standard input" if is_piped else str(args.file)
    try:
        with sys.stdin.buffer if is_piped else Path(args.file).open("rb") as file:
            proposals = classify(file.read(MAX_BYTES + 1))
    except OSError as error:
        _refuse(f"{source} cannot be read: {error.strerror}.")
    except InvalidToolList as error:
        _refuse(f"{source} cannot be classified. {error}")
    lines = [
        f"  {json.dumps(each.tool.name)}: {json.dumps(sort_capabilities(each.tool.classes))}" for each in proposals
    ]
    print("{\n" + ",\n".join(lines) + "\n}" if lines else "{}")


def _refuse(message: str) -> NoReturn:
    print(f"fleetlens: {message}", file=sys.stderr)
    sys.exit(2)
