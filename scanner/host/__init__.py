"""The machine itself: its accounts, its identity, and the files that Fleetlens has put on it."""
