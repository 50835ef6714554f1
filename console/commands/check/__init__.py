"""`fleetlens check`: the scanner, the built-in policies and the scoring, with no server and no Django."""
