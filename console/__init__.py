"""What people and programs touch: settings, the `fleetlens` command, the pages and the API."""
