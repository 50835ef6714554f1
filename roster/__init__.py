"""The roster: the laptops that a company says it has, their owners and groups, and which have left."""
