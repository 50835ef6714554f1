"""What the security team has decided about each tool."""
