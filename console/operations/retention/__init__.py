"""Deleting: old history, what nothing refers to, a laptop or an organisation."""
