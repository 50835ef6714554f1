"""MCP servers: their entries, their facts, and which clients have them on."""
