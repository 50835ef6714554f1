"""What each subcommand of `fleetlens` does. `console.cli` declares their arguments."""
