"""Deletes data for good: old history, rows that nothing refers to, a laptop or an organisation."""
