"""The tutor's tables. Banks are shared by all learners, and far too large for a state value."""

from filrouge.sql import Schema, UserRows

TUTOR = Schema(
    "tutor",
    migrations=[
        [
            # `bundled` is the digest of the shipped questions that the theme holds.
            "CREATE TABLE tutor_themes (name TEXT PRIMARY KEY, bundled TEXT NOT NULL)",
            # `difficulty` is learnt from first attempts; it sets `level` unless the author did.
            """CREATE TABLE tutor_questions (
                id TEXT PRIMARY KEY,
                theme TEXT NOT NULL,
                source TEXT NOT NULL,
                ordinal BIGINT NOT NULL,
                notion TEXT NOT NULL,
                level BIGINT NOT NULL,
                difficulty DOUBLE PRECISION NOT NULL,
                learners BIGINT NOT NULL,
                body TEXT NOT NULL,
                body_fr TEXT
            )""",
            "CREATE INDEX tutor_questions_level ON tutor_questions (theme, level, ordinal)",
            "CREATE INDEX tutor_questions_notion ON tutor_questions (theme, notion, ordinal)",
            # `ticket` names the asking that was last counted.
            """CREATE TABLE tutor_seen (
                app_name TEXT NOT NULL,
                user_id TEXT NOT NULL,
                question_id TEXT NOT NULL,
                theme TEXT NOT NULL,
                asked_at DOUBLE PRECISION NOT NULL,
                ticket TEXT,
                successes BIGINT NOT NULL DEFAULT 0,
                missed BIGINT NOT NULL DEFAULT 0,
                retired BIGINT NOT NULL DEFAULT 0,
                PRIMARY KEY (app_name, user_id, question_id)
            )""",
        ],
        [
            # "words" or "code". A theme that has neither gets it, and its `words`, when opened.
            "ALTER TABLE tutor_themes ADD COLUMN answers TEXT NOT NULL DEFAULT ''",
            # Its folded words, for searching. Those of its answers start with "=".
            "ALTER TABLE tutor_questions ADD COLUMN words TEXT NOT NULL DEFAULT ''",
            "ALTER TABLE tutor_questions ADD COLUMN withdrawn BIGINT NOT NULL DEFAULT 0",
            # The body as it was imported, once a trainer has corrected it.
            "ALTER TABLE tutor_questions ADD COLUMN original TEXT",
            # The first attempt since the question's answers last changed: later ones have seen it.
            "ALTER TABLE tutor_seen ADD COLUMN first_missed BIGINT",
            "ALTER TABLE tutor_seen ADD COLUMN first_given TEXT",
            "UPDATE tutor_seen SET first_missed = missed WHERE ticket IS NOT NULL",
            "CREATE INDEX tutor_seen_question ON tutor_seen (question_id)",
            """CREATE TABLE tutor_pictures (
                digest TEXT NOT NULL,
                theme TEXT NOT NULL,
                data_url TEXT NOT NULL,
                PRIMARY KEY (digest, theme)
            )""",
        ],
    ],
    tables=["tutor_themes", "tutor_questions", "tutor_seen", "tutor_pictures"],
    user_rows=[UserRows("tutor_seen")],
)
