"""What every request shares: limits, error pages, links, the health check and double submissions."""
