"""Organisations, their people and tokens, tenant isolation, the audit log, and the guards on email and requests."""
