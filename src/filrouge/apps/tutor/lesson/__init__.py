"""A lesson by messages: Python reads each one and leads, and a model lends its voice."""
