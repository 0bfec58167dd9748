-- Format 1 has cached tokens only in the turns' summaries, where a call is
-- [agent, prompt, completion, total, estimated, cached, model]. A fork did not pay for the turns
-- that it copied, so the turns are counted from the last, until they make up its total.
ALTER TABLE filrouge_sessions ADD COLUMN cached_tokens BIGINT NOT NULL DEFAULT 0;
UPDATE filrouge_sessions SET cached_tokens = (
    SELECT coalesce(sum(cached), 0) FROM (
        SELECT cached, sum(total) OVER (ORDER BY first_seq DESC) - total AS later FROM (
            SELECT first_seq, sum(json_extract(call.value, '$[3]')) AS total,
                sum(json_extract(call.value, '$[5]')) AS cached
            FROM filrouge_turns,
                -- Python writes these two words, which are not JSON.
                json_each(replace(replace(summary, 'NaN', '0'), 'Infinity', '0'), '$.model_calls')
                AS call
            WHERE sid = filrouge_sessions.sid GROUP BY first_seq))
    WHERE later < total_tokens)
WHERE total_tokens > 0;
