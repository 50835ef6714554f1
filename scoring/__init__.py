"""The arithmetic of every score, as pure functions."""
