"""Talks to the console: enrolment, the report, the decisions that come back, and what is kept between runs."""
