"""Keeping AI extensions to what is approved."""

from __future__ import annotations

from scanner.enforcement.row import Guardrail

VSCODE: dict[str, Guardrail] = {}
