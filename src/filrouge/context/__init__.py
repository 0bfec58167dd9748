"""What the model is sent: the window of events, its size in tokens, and recalled text."""
