"""Policies: the built-in catalogue, the engine that runs it, and the findings that it stores.

`definitions`, `catalogue`, `files`, `conditions` and `engine` need no Django, so that `fleetlens check` can use them.
"""
