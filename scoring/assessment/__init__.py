"""The assessment: 20 questions about an agent, scored from 0 to 100."""
