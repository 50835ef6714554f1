from argparse import Namespace

from console.check.as_json import as_json
from console.check.as_sarif import as_sarif
from console.check.as_text import as_text
from console.check.results import check_report
from scanner.options import laptop_from
from scanner.scan import scan
from scanner.terminal import escape_unencodable_output

_FORMATS = {"text": as_text, "json": as_json, "sarif": as_sarif}


def check(args: Namespace) -> None:
    escape_unencodable_output()
    print(_FORMATS[args.format](check_report(scan(laptop_from(args)))), flush=True)
