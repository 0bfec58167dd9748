-- A process of format 1 that is still connected would misread these tables. It uses the old names
-- in every load, write of a key, history and erasure, which therefore fail before they do harm.
ALTER TABLE filrouge_keys RENAME COLUMN writer TO written_by;
ALTER TABLE filrouge_key_log RENAME COLUMN by_user TO from_user;
ALTER TABLE filrouge_key_log RENAME COLUMN by_session TO from_session;

-- A load and a commit ask for the keys that are newer than those that they know.
CREATE INDEX filrouge_keys_newer ON filrouge_keys (app_name, user_id, session_id, version);

-- It changes when a process must forget the keys that it has cached.
CREATE TABLE filrouge_epoch (number BIGINT NOT NULL);
INSERT INTO filrouge_epoch VALUES (1);
