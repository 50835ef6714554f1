"""Authentication: by password and second factor, or through an organisation's provider."""
