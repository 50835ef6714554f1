"""How Fleetlens marks what it adds to a managed file, so that a scan can tell that from the company's settings."""

# It ends each line of ours in a TOML file.
COMMENT = "# added by Fleetlens"
