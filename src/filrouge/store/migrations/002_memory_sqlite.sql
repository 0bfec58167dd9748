-- Recall has an index of its own, for each user. filrouge_search stays, for `sessions search`.

-- What `add_memory` stored. To the tables below, a note is a conversation of one event, whose
-- sid is minus the note's number.
CREATE TABLE filrouge_notes (
    note INTEGER PRIMARY KEY AUTOINCREMENT,
    app_name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (app_name, user_id, memory_id)
);

-- An event that is never recalled; with seq 0, a conversation that no other one recalls.
CREATE TABLE filrouge_unrecalled (
    sid BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    app_name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    PRIMARY KEY (sid, seq)
);
CREATE INDEX filrouge_unrecalled_user ON filrouge_unrecalled (app_name, user_id);

-- A segment indexes some events of one user, and never changes. Its number is random.
CREATE TABLE filrouge_segments (
    segment BIGINT PRIMARY KEY,
    app_name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    events BIGINT NOT NULL
);
CREATE INDEX filrouge_segments_user ON filrouge_segments (app_name, user_id);

-- The events that a segment indexes. No event is in two segments.
CREATE TABLE filrouge_spans (
    sid BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    segment BIGINT NOT NULL,
    app_name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    PRIMARY KEY (sid, first_seq)
) WITHOUT ROWID;
CREATE INDEX filrouge_spans_segment ON filrouge_spans (segment);

-- The events of a segment that have a term, as memory/postings.py packs them.
CREATE TABLE filrouge_postings (
    segment BIGINT NOT NULL,
    term TEXT NOT NULL,
    postings BLOB NOT NULL,
    PRIMARY KEY (segment, term)
) WITHOUT ROWID;

-- The vectors of a run of events, as memory/meaning.py packs them. A row never changes: a longer
-- one, with another random number, takes its place.
CREATE TABLE filrouge_vectors (
    chunk BIGINT NOT NULL UNIQUE,
    app_name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    embedder TEXT NOT NULL,
    sid BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    positions BLOB NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (sid, embedder, first_seq)
);
CREATE INDEX filrouge_vectors_user ON filrouge_vectors (app_name, user_id, embedder, chunk);

-- Whatever deletes a conversation deletes the segments that have its words. The next recall
-- indexes their other events again.
CREATE TRIGGER filrouge_segment_deleted AFTER DELETE ON filrouge_segments
BEGIN
    DELETE FROM filrouge_postings WHERE segment = old.segment;
    DELETE FROM filrouge_spans WHERE segment = old.segment;
END;
CREATE TRIGGER filrouge_session_deleted AFTER DELETE ON filrouge_sessions
BEGIN
    DELETE FROM filrouge_segments
    WHERE segment IN (SELECT segment FROM filrouge_spans WHERE sid = old.sid);
    DELETE FROM filrouge_vectors WHERE sid = old.sid;
    DELETE FROM filrouge_unrecalled WHERE sid = old.sid;
END;
CREATE TRIGGER filrouge_note_deleted AFTER DELETE ON filrouge_notes
BEGIN
    DELETE FROM filrouge_segments
    WHERE segment IN (SELECT segment FROM filrouge_spans WHERE sid = -old.note);
    DELETE FROM filrouge_vectors WHERE sid = -old.note;
END;
