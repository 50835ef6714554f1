"""The rules: the built-in catalogue, the engine that runs it, and the findings that it stores."""
