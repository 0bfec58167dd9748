-- The keys that are newer than the caller has seen, without the values that it has just written.
-- Only filrouge_keys_newer has them in order, so no plan reads a whole scope by its primary key.
CREATE OR REPLACE FUNCTION filrouge_fresh_keys(app TEXT, usr TEXT, ses TEXT, seen JSONB, written TEXT[])
RETURNS json LANGUAGE plpgsql SET enable_sort = off AS $$
BEGIN
    RETURN (
        SELECT json_agg(json_build_array(
            key, version, CASE WHEN key NOT IN (SELECT unnest(written)) THEN value END,
            written_by))
        FROM (
            (SELECT * FROM filrouge_keys WHERE app_name = app AND user_id = '' AND session_id = ''
                AND version > 0 AND version > (seen ->> 0)::bigint ORDER BY version)
            UNION ALL
            (SELECT * FROM filrouge_keys WHERE app_name = app AND user_id = usr AND session_id = ''
                AND version > 0 AND version > (seen ->> 1)::bigint ORDER BY version)
            UNION ALL
            (SELECT * FROM filrouge_keys WHERE app_name = app AND user_id = usr AND session_id = ses
                AND version > 0 AND version > (seen ->> 2)::bigint ORDER BY version)
        ) AS fresh);
END $$;

-- Applies a Change in one round trip, step for step as sqlite_commit.py does.
-- The tables start empty, so without these settings a cached plan would scan them for ever.
CREATE OR REPLACE FUNCTION filrouge_commit(c JSONB) RETURNS json LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    app TEXT := c ->> 'app_name';
    usr TEXT := c ->> 'user_id';
    ses TEXT := c ->> 'session_id';
    items JSONB;  -- `->` copies, so a long list is taken out once and not for each item
    item JSONB;
    clock DOUBLE PRECISION;
    s RECORD;
    link RECORD;
    logged TEXT;
    the_sid BIGINT := 0;
    the_seq BIGINT := 0;
    status TEXT := 'ok';
    detail json;
    number BIGINT;
    who TEXT;
    written TEXT[] := '{}';
    spent BIGINT[] := '{0,0,0,0,0}';
BEGIN
    IF c ->> 'format' IS DISTINCT FROM '2' THEN
        RAISE read_only_sql_transaction USING MESSAGE =
            'a newer filrouge has migrated it to format 2, so upgrade this one';
    END IF;
    IF c ? 'volatile' THEN
        PERFORM set_config('synchronous_commit', 'off', true);
    END IF;
    -- One lock for each scope, always in the order app, user, session, after the erasure's.
    FOR i IN 0 .. jsonb_array_length(c -> 'locks') - 1 LOOP
        item := c -> 'locks' -> i;
        IF (item ->> 1)::boolean THEN
            PERFORM pg_advisory_xact_lock((item ->> 0)::bigint);
        ELSE
            PERFORM pg_advisory_xact_lock_shared((item ->> 0)::bigint);
        END IF;
    END LOOP;
    clock := extract(epoch FROM clock_timestamp());

    <<steps>>
    BEGIN
        IF c ? 'began' THEN
            PERFORM FROM filrouge_erasures WHERE filrouge_erasures.who = (c -> 'began' ->> 0)::bigint
                AND erased > extract(epoch FROM statement_timestamp()) - (c -> 'began' ->> 1)::float8;
            IF FOUND THEN
                RETURN json_build_array('missing', 'erased');
            END IF;
        END IF;
        IF c ? 'token' THEN
            SELECT sid, token, last_seq INTO s FROM filrouge_sessions
            WHERE app_name = app AND user_id = usr AND session_id = ses FOR NO KEY UPDATE;
            IF FOUND AND s.token = (c ->> 'token')::bigint THEN
                the_sid := s.sid;
                the_seq := s.last_seq;
                IF c ? 'create' THEN
                    status := 'duplicate';
                    EXIT steps;
                END IF;
            ELSIF NOT c ? 'create' THEN
                RETURN json_build_array('missing');
            ELSIF FOUND THEN
                RETURN json_build_array('exists');
            END IF;
        END IF;

        IF c ? 'events' THEN
            SELECT json_object_agg(e ->> 0, stored.id & 268435455) INTO detail
            FROM jsonb_array_elements(c -> 'events') AS e, LATERAL (
                SELECT id FROM filrouge_events
                WHERE id >> 28 = the_sid AND event_id = e ->> 0 LIMIT 1) AS stored;
            IF detail IS NOT NULL THEN
                status := 'duplicate';
                EXIT steps;
            ELSIF the_seq <> (c ->> 'after_seq')::bigint THEN
                RETURN json_build_array('stale');
            END IF;
        END IF;
        IF c ? 'receipt' THEN
            PERFORM FROM filrouge_receipts
            WHERE sid = the_sid AND receipt_id = c -> 'receipt' ->> 0;
            IF FOUND THEN
                status := 'duplicate';
                EXIT steps;
            END IF;
        END IF;

        FOR i IN 0 .. coalesce(jsonb_array_length(c -> 'fences'), 0) - 1 LOOP
            item := c -> 'fences' -> i;
            SELECT count(*) INTO number FROM filrouge_leases WHERE holder = item ->> 0;
            IF number <> (item ->> 1)::bigint THEN
                status := 'fenced';
                detail := item -> 0;
                EXIT steps;
            END IF;
        END LOOP;

        -- Reads, writes and claimed names all start with [user, session, key].
        items := c -> 'reads';
        FOR i IN 0 .. coalesce(jsonb_array_length(items), 0) - 1 LOOP
            item := items -> i;
            SELECT version INTO number FROM filrouge_keys WHERE app_name = app
                AND user_id = item ->> 0 AND session_id = item ->> 1 AND key = item ->> 2;
            IF coalesce(number, 0) <> (item ->> 3)::bigint THEN
                status := 'conflict';
                detail := item -> 2;
                EXIT steps;
            END IF;
        END LOOP;

        items := c -> 'writes';
        FOR i IN 0 .. coalesce(jsonb_array_length(items), 0) - 1 LOOP
            item := items -> i;
            PERFORM FROM filrouge_leases WHERE app_name = app
                AND user_id = item ->> 0 AND session_id = item ->> 1 AND name = item ->> 2
            HAVING NOT bool_or(c -> 'holders' ? holder);
            CONTINUE WHEN NOT FOUND;
            DELETE FROM filrouge_leases WHERE app_name = app AND expires < clock
                AND user_id = item ->> 0 AND session_id = item ->> 1 AND name = item ->> 2;
            PERFORM FROM filrouge_leases WHERE app_name = app
                AND user_id = item ->> 0 AND session_id = item ->> 1 AND name = item ->> 2;
            IF FOUND THEN
                RETURN json_build_array('blocked', item -> 2);
            END IF;
        END LOOP;

        IF c ? 'claim' THEN
            who := c -> 'claim' ->> 0;
            SELECT count(*) INTO number FROM filrouge_leases WHERE holder = who;
            IF number <> jsonb_array_length(c -> 'claim' -> 1) THEN
                IF number > 0 THEN
                    DELETE FROM filrouge_leases WHERE holder = who;
                END IF;
                INSERT INTO filrouge_leases
                SELECT app, n ->> 0, n ->> 1, n ->> 2, who, 1 + coalesce(max((
                        SELECT max(ticket) FROM filrouge_leases WHERE app_name = app
                            AND user_id = n ->> 0 AND session_id = n ->> 1 AND name = n ->> 2
                    )) OVER (), 0), clock + (c -> 'claim' ->> 2)::float8
                FROM jsonb_array_elements(c -> 'claim' -> 1) AS n;
            END IF;
            FOR attempt IN 1 .. 2 LOOP
                SELECT json_agg(other.holder ORDER BY other.ticket) INTO detail
                FROM filrouge_leases AS mine, LATERAL (
                    SELECT holder, ticket FROM filrouge_leases
                    WHERE app_name = app AND user_id = mine.user_id AND name = mine.name
                        AND session_id = mine.session_id AND ticket < mine.ticket OFFSET 0) AS other
                WHERE mine.holder = who;
                EXIT WHEN detail IS NULL OR attempt = 2;
                FOR i IN 0 .. jsonb_array_length(c -> 'claim' -> 1) - 1 LOOP
                    item := c -> 'claim' -> 1 -> i;
                    DELETE FROM filrouge_leases
                    WHERE app_name = app AND user_id = item ->> 0 AND session_id = item ->> 1
                        AND name = item ->> 2 AND expires < clock AND holder <> who;
                END LOOP;
            END LOOP;
            IF detail IS NOT NULL THEN
                IF NOT (c -> 'claim' ->> 3)::boolean THEN
                    DELETE FROM filrouge_leases WHERE holder = who;
                END IF;
                RETURN json_build_array('queued', detail);
            END IF;
        END IF;

        IF c ? 'create' THEN
            INSERT INTO filrouge_sessions
                (app_name, user_id, session_id, token, created, updated, listed)
            SELECT app, usr, ses, (c ->> 'token')::bigint, t, t, t
            FROM CAST(c ->> 'updated' AS float8) AS t RETURNING sid INTO the_sid;
        END IF;

        -- [user, session, key, digest, text, base, patch, seq]
        items := c -> 'large';
        FOR i IN 0 .. coalesce(jsonb_array_length(items), 0) - 1 LOOP
            item := items -> i;
            SELECT v.number, chain, digest, kept_by,
                weight + length(item ->> 6) + 250 AS weight INTO link
            FROM filrouge_values AS v WHERE app_name = app
                AND user_id = item ->> 0 AND session_id = item ->> 1 AND key = item ->> 2
            ORDER BY v.number DESC LIMIT 1;
            CONTINUE WHEN link.digest = item ->> 3 AND link.kept_by = usr;
            number := coalesce(link.number, 0) + 1;
            IF link.digest = item ->> 5 AND link.weight < length(item ->> 4) THEN
                logged := item ->> 6;
            ELSE
                logged := item ->> 4;
                link.chain := number;
                link.weight := 0;
            END IF;
            INSERT INTO filrouge_values VALUES (app, item ->> 0, item ->> 1, item ->> 2, number,
                link.chain, link.weight, item ->> 3, usr,
                coalesce((item ->> 7)::bigint, the_seq), logged);
        END LOOP;

        items := c -> 'writes';
        FOR i IN 0 .. coalesce(jsonb_array_length(items), 0) - 1 LOOP
            item := items -> i;
            written := written || (item ->> 2);
            CONTINUE WHEN item ->> 3 IS NOT DISTINCT FROM (
                SELECT value FROM filrouge_keys WHERE app_name = app
                    AND user_id = item ->> 0 AND session_id = item ->> 1 AND key = item ->> 2);
            -- The scope is locked, so the sequence gives it versions in commit order.
            number := nextval('filrouge_versions');
            INSERT INTO filrouge_keys VALUES (app, item ->> 0, item ->> 1, item ->> 2, number,
                coalesce(item ->> 5, item ->> 4), item ->> 3)
            ON CONFLICT (app_name, user_id, session_id, key) DO UPDATE
            SET version = excluded.version, written_by = excluded.written_by,
                value = excluded.value;
            INSERT INTO filrouge_key_log VALUES (app, item ->> 0, item ->> 1, item ->> 2, number,
                clock, usr, ses, coalesce((item ->> 6)::bigint, the_seq), item ->> 4, item ->> 5,
                coalesce('#' || (item ->> 7), item ->> 3));
        END LOOP;

        items := c -> 'events';
        FOR i IN 0 .. coalesce(jsonb_array_length(items), 0) - 1 LOOP
            item := items -> i;
            the_seq := the_seq + 1;
            INSERT INTO filrouge_events
            VALUES (the_sid << 28 | the_seq, app, usr, item ->> 0, item ->> 2, item ->> 1);
        END LOOP;
        IF c ? 'receipt' THEN
            INSERT INTO filrouge_receipts
            VALUES (the_sid, c -> 'receipt' ->> 0, app, usr, c -> 'receipt' ->> 1);
        END IF;
        items := c -> 'settled';
        FOR i IN 0 .. coalesce(jsonb_array_length(items), 0) - 1 LOOP
            DELETE FROM filrouge_receipts WHERE sid = the_sid AND receipt_id = items ->> i;
        END LOOP;
        IF c ? 'turn' THEN
            item := c -> 'turn';
            INSERT INTO filrouge_turns VALUES (the_sid, (item ->> 0)::bigint, app, usr,
                item ->> 1, item ->> 2, (item ->> 3)::bigint, item ->> 4)
            ON CONFLICT (sid, first_seq) DO UPDATE
            SET turn_id = excluded.turn_id, message_id = excluded.message_id,
                last_seq = excluded.last_seq, summary = excluded.summary;
        END IF;

        FOR i IN 0 .. coalesce(jsonb_array_length(c -> 'usage'), 0) - 1 LOOP
            item := c -> 'usage' -> i;
            FOR j IN 1 .. 5 LOOP
                spent[j] := spent[j] + (item ->> j)::bigint;
            END LOOP;
            -- The app's slot depends on the user alone and is locked first: no deadlock.
            INSERT INTO filrouge_usage AS u
            SELECT app, owner, item ->> 0, slot, 1, (item ->> 1)::bigint, (item ->> 2)::bigint,
                (item ->> 3)::bigint, (item ->> 4)::bigint
            FROM (VALUES ('', hashtext(usr) & 31), (usr, 0)) AS owners (owner, slot)
            ON CONFLICT (app_name, user_id, day, slot) DO UPDATE
            SET calls = u.calls + 1,
                prompt_tokens = u.prompt_tokens + excluded.prompt_tokens,
                completion_tokens = u.completion_tokens + excluded.completion_tokens,
                total_tokens = u.total_tokens + excluded.total_tokens,
                estimated_tokens = u.estimated_tokens + excluded.estimated_tokens;
        END LOOP;

        IF c ? 'events' OR c ? 'usage' THEN
            UPDATE filrouge_sessions
            SET last_seq = the_seq, marks = coalesce(c ->> 'marks', marks),
                updated = coalesce((c ->> 'updated')::float8, updated),
                listed = coalesce((c ->> 'listed')::float8, listed),
                title = coalesce(title, c ->> 'title'),
                prompt_tokens = prompt_tokens + spent[1],
                completion_tokens = completion_tokens + spent[2],
                total_tokens = total_tokens + spent[3],
                estimated_tokens = estimated_tokens + spent[4],
                cached_tokens = cached_tokens + spent[5]
            WHERE sid = the_sid;
        END IF;
        FOR i IN 0 .. coalesce(jsonb_array_length(c -> 'release'), 0) - 1 LOOP
            DELETE FROM filrouge_leases WHERE holder = c -> 'release' ->> i;
        END LOOP;
    END steps;

    IF c ? 'seen' THEN
        RETURN json_build_array(status, detail, the_sid,
            coalesce(filrouge_fresh_keys(app, usr, ses, c -> 'seen', written), '[]'));
    END IF;
    RETURN json_build_array(status, detail, the_sid);
END $$;
