-- A process of format 1 that is still connected would misread these tables. It uses the old names
-- in every load, write of a key, history and erasure, which therefore fail before they do harm.
ALTER TABLE filrouge_keys RENAME COLUMN writer TO written_by;
ALTER TABLE filrouge_key_log RENAME COLUMN by_user TO from_user;
ALTER TABLE filrouge_key_log RENAME COLUMN by_session TO from_session;

-- A load and a commit ask for the keys that are newer than those that they know. The condition is
-- always true. It keeps PostgreSQL from using this index to find one key, by reading its whole scope.
CREATE INDEX filrouge_keys_newer ON filrouge_keys (app_name, user_id, session_id, version)
WHERE version > 0;

-- It changes when a process must forget the keys that it has cached.
CREATE TABLE filrouge_epoch (number BIGINT NOT NULL);
INSERT INTO filrouge_epoch VALUES (1);

-- The large values that a key has had. The key log ("#digest") and events name them by digest.
-- The first row of a chain has a whole text, and each later one a patch of the row before it.
-- weight is the size of the chain's patches so far. kept_by is the user who wrote the value.
CREATE TABLE filrouge_values (
    app_name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    key TEXT NOT NULL,
    number BIGINT NOT NULL,
    chain BIGINT NOT NULL,
    weight BIGINT NOT NULL,
    digest TEXT NOT NULL,
    kept_by TEXT NOT NULL,
    seq BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (app_name, user_id, session_id, key, number)
);
CREATE INDEX filrouge_values_digest ON filrouge_values (digest, app_name, user_id, session_id, key);

-- When each user was last erased, so that work begun earlier is refused. who is 32 bits of a hash.
CREATE TABLE filrouge_erasures (who BIGINT PRIMARY KEY, erased DOUBLE PRECISION NOT NULL);
