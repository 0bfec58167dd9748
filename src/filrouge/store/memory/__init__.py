"""The tables of one user's memory: what can be recalled, its index of words, and its vectors."""
