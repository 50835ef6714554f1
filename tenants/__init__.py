"""Who may do what: organisations, members, tokens, the tenant context and the audit log."""
