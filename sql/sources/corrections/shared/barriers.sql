-- The stored barriers, with whether a control row cleared each, and the access models that fish above lift it for.
SELECT
    b.*,
    b.attributes @? '$.lifted.* ? (@.reason == "control")' AS is_cleared,
    (
        SELECT string_agg(key, ', ' ORDER BY key) FROM jsonb_each(b.attributes -> 'lifted')
        WHERE value ->> 'reason' IN ('observations', 'known_habitat')
    ) AS lifted_for
FROM {schema}.barriers b
