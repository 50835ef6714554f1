"""Sees through launchers, shells and bridges to the server that a command starts. Nothing here runs anything."""
