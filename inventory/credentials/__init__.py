"""Which laptops hold which credentials, known by their fingerprints."""
