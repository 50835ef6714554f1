"""The console: settings, the `fleetlens` command, the pages and the API. No other package imports it."""
