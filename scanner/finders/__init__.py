"""Turns a `Survey` into tools, with a module or package for each kind."""
