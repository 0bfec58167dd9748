"""How well and how fast memory recalls. docs/memory.md has the figures."""
