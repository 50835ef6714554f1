"""What is known of tools, whatever a laptop says: advisories, look-alikes and servers' capabilities. No Django."""
