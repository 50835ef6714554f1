"""Reads configuration files from a disk that cannot be trusted."""
