"""The pipeline that evaluates, scores and rolls up, and the totals that it stores."""
