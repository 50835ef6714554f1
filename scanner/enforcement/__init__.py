"""Turns decisions into rules in each client's managed settings, and verifies on disk what took effect.

All that is particular to a client is in its row, under `clients/`. `plan` joins the rules of decisions and of
guardrails, `apply` writes the files, and `verification` reads them back.
"""
