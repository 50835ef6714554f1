"""How the fleet has changed over time."""
