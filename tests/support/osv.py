def record(package, *events, id="TEST-1", ecosystem="npm", versions=None, severity=None):
    """An OSV record. Each event is a pair such as `("fixed", "1.2.0")`."""
    ranges = [{"type": "ECOSYSTEM", "events": [dict([event]) for event in events]}]
    affected = {"package": {"ecosystem": ecosystem, "name": package}, "ranges": ranges, "versions": versions}
    return {"id": id, "summary": "It is made up.", "affected": [affected], "database_specific": {"severity": severity}}
