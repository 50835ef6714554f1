"""Downloads: every list of the API as CSV, the policies as YAML, and a laptop's own record as JSON."""
