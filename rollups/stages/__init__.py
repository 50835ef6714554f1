"""Each stage recomputes its subjects from scratch, so running it twice is harmless, and returns what it made stale."""
