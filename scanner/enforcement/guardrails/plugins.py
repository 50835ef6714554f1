"""Keeping plugins, and the marketplaces that they come from, to what is approved."""

from __future__ import annotations

from scanner.enforcement.row import Guardrail

CLAUDE_CODE: dict[str, Guardrail] = {}
COPILOT_CLI: dict[str, Guardrail] = {}
VSCODE: dict[str, Guardrail] = {}
CODEX: dict[str, Guardrail] = {}
GEMINI_CLI: dict[str, Guardrail] = {}
