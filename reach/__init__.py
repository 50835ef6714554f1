"""What agents can do: blast radii, baselines, assessments, and the tool lists that analysts supply."""
