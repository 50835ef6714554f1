"""One scan, from a target to a report that is safe and small enough to send."""
