"""Each stage recomputes its subjects, so running it twice is harmless, and returns what it made stale."""
