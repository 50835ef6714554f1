"""Turns a `Discovery` into tools, with a module or package for each kind."""
