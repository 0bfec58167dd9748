"""The `Database` of each backend: SQLite and PostgreSQL."""
