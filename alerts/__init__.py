"""Alerts and the event feed for a SIEM. `tenants.events` declares which events alert, and in what words."""
