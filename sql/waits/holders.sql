-- Who keeps these sessions waiting, or holds a lock on these tables. Their statements are not read: one may hold a secret.
SELECT
    pid, usename, application_name, host(client_addr), state,
    extract(epoch FROM clock_timestamp() - xact_start)::integer,
    usesysid IS NULL,  -- the server's own vacuum
    CASE WHEN state = 'active' THEN 0 ELSE extract(epoch FROM clock_timestamp() - state_change)::float8 END
FROM pg_stat_activity
WHERE pid IN (
    SELECT unnest(pg_blocking_pids(waiter)) FROM unnest(%(waiters)s::integer[]) AS waiter
    UNION
    SELECT pid FROM pg_locks
    WHERE relation = ANY (%(tables)s::oid[]) AND granted AND pid <> pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
)
ORDER BY xact_start, pid
