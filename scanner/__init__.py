"""Reads a laptop's AI tool configuration and reports it, redacted. Pure Python, for 3.9 and later.

`scanning` runs one scan: `discovery` finds the files that the rows in `clients` name, and `finders` turn them into
tools with `facts`. `checkin` sends the report and fetches the decisions, which `enforcement` applies.
"""

__version__ = "0.2.0"
