"""The register of assessments: an agent's answers to the 20 questions, held against what its files show."""
