"""Keyed fingerprints, by which one secret is recognised on several laptops without leaving any of them."""

from __future__ import annotations

import hmac
from dataclasses import replace

from scanner.report import Report

FINGERPRINT_LENGTH = 32


def fingerprint(secret: str, key: str) -> str:
    return hmac.new(key.encode(), secret.encode(errors="replace"), "sha256").hexdigest()[:FINGERPRINT_LENGTH]


def key_id(key: str) -> str:
    """Return what a report says of its key, so that fingerprints under an earlier one are not taken for new."""
    return key and fingerprint("", key)[:8]


def without_fingerprints(report: Report) -> Report:
    tools = tuple(replace(tool, credentials=()) if tool.credentials else tool for tool in report.tools)
    return replace(report, tools=tools, fingerprint_key_id="")
