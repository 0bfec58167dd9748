-- It is explained in 002_usage_sqlite.sql. PostgreSQL also refuses to read some \u escapes.
ALTER TABLE filrouge_sessions ADD COLUMN cached_tokens BIGINT NOT NULL DEFAULT 0;
UPDATE filrouge_sessions AS s SET cached_tokens = own.cached FROM (
    SELECT sid, sum(cached) AS cached FROM (
        SELECT sid, cached,
            sum(total) OVER (PARTITION BY sid ORDER BY first_seq DESC) - total AS later
        FROM (
            SELECT sid, first_seq, sum((call ->> 3)::bigint) AS total,
                sum((call ->> 5)::bigint) AS cached
            FROM filrouge_turns, json_array_elements(
                replace(replace(replace(summary, 'NaN', '0'), 'Infinity', '0'), E'\\u', E'\\n')::json
                -> 'model_calls') AS call
            GROUP BY sid, first_seq) AS turns
    ) AS counted JOIN filrouge_sessions USING (sid) WHERE later < total_tokens GROUP BY sid
) AS own WHERE s.sid = own.sid AND own.cached > 0;
