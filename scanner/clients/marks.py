"""How Fleetlens marks what it adds to a managed file, so that a scan can tell that from the company's settings."""

# It ends each line of ours in a TOML file.
COMMENT = "# added by Fleetlens"
# One entry of each allow list that we start has this in it, and admits nothing. Without it, a list is the company's.
ALLOW_LIST_MARK = "fleetlens-approved-only"
