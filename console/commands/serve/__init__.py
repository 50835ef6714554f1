"""`fleetlens serve`: the web server and, without Redis, the worker beside it."""
