"""Long-term memory: the index of what was said, its ranking, and ADK's memory service on it."""
