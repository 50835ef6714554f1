def readable_identity(identity: str) -> str:
    """With an npm scope as people write it, not as a purl escapes it."""
    return identity.replace("/%40", "/@", 1)
