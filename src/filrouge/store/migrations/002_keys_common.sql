-- A process of format 1 that is still connected would misread these tables. It uses the old names
-- in every load, write of a key, history and erasure, which therefore fail before they do harm.
ALTER TABLE filrouge_keys RENAME COLUMN writer TO written_by;
ALTER TABLE filrouge_key_log RENAME COLUMN by_user TO from_user;
ALTER TABLE filrouge_key_log RENAME COLUMN by_session TO from_session;
