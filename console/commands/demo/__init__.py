"""The demo company: generated configuration files, put through the real scanner and the real pipeline."""
