"""Text that an agent follows, and the scripts beside it. Only signals leave the laptop, never the text."""
