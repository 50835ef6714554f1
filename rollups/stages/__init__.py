"""The pipeline's stages. Each recomputes its subjects, so running it twice is harmless, and returns the next jobs."""
