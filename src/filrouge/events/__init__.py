"""What we read from ADK's events and write into them: values, deltas, words and an outline."""
