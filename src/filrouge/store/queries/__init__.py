"""The queries across conversations that both `Store` and `Admin` run."""
