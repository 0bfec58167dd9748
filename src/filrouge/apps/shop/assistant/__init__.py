"""The assistant's turn: Python reads the message and acts on it; the model reads what is left."""
