"""Keeping MCP servers to what is approved.

`survey` sorts a laptop's servers, and `public` says how much of a launch may be written down. Each client's list is
made in `by_launch`, `codex`, `gemini` or `by_hook`.
"""
