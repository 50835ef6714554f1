"""Finds what is on a laptop: clients, their files, projects and plugins. The result is a `Discovery`."""
