"""Writes docs/reference/ from the code's own declarations. Run it as `python -m docs.generate`."""
