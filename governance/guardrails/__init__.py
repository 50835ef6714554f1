"""Guardrails: keeping a type of tool to what is approved, and safe settings."""
