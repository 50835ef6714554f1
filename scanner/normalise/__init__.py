"""Paths, addresses and versions, brought from the many ways files write them to one form."""
