"""The job queue, which lives in the database, and the sweep that runs periodic work for every organisation."""
