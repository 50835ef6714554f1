"""Campaigns, which email owners about a failed policy and track who has fixed it."""
