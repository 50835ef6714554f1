"""What is on which laptop: laptops, tools, configurations, installations and their changes."""
