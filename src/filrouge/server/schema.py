"""The server's tables."""

from filrouge.sql import Schema, UserRows

_OWNED = "app_name TEXT NOT NULL, user_id TEXT NOT NULL"
_TABLES = ["server_tokens", "server_files", "server_chunks"]

SERVER = Schema(
    "server",
    migrations=[
        [
            f"""CREATE TABLE server_tokens ({_OWNED}, id TEXT NOT NULL UNIQUE,
                digest TEXT PRIMARY KEY, admin BIGINT NOT NULL,
                created DOUBLE PRECISION NOT NULL, revoked DOUBLE PRECISION)""",
            # A file whose name starts with "user:" has an empty session_id.
            f"""CREATE TABLE server_files ({_OWNED}, session_id TEXT NOT NULL, name TEXT NOT NULL,
                version BIGINT NOT NULL, id TEXT NOT NULL, size BIGINT NOT NULL,
                digest TEXT NOT NULL, mime_type TEXT, created DOUBLE PRECISION NOT NULL,
                metadata TEXT NOT NULL,
                PRIMARY KEY (app_name, user_id, session_id, name, version))""",
            f"""CREATE TABLE server_chunks ({_OWNED}, file_id TEXT NOT NULL,
                position BIGINT NOT NULL, base64 TEXT NOT NULL,
                PRIMARY KEY (app_name, user_id, file_id, position))""",
        ],
        ["ALTER TABLE server_tokens ADD COLUMN expires DOUBLE PRECISION"],
    ],
    tables=_TABLES,
    user_rows=[UserRows(table) for table in _TABLES],
)
