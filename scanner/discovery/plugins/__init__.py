"""Installed plugins: bundles that bring servers, hooks, skills, subagents and commands into a client."""
