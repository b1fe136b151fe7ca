-- Times are microseconds since 1970, and days are YYYYMMDD in UTC. Text that comes from outside is
-- bytea, which holds any of it and sorts it the same way everywhere.

CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (0);

CREATE TABLE secrets (name text PRIMARY KEY, value bytea NOT NULL);

-- A row is a node's lease. Other nodes delete it once it has expired, and that fences the node.
CREATE TABLE nodes (id uuid PRIMARY KEY, expires timestamptz NOT NULL);

-- The log. Everything else about a task can be derived from it.
CREATE TABLE batches (
    task uuid NOT NULL,
    version bigint NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (task, version)
);

CREATE TABLE checkpoints (task uuid PRIMARY KEY, version bigint NOT NULL, body bytea NOT NULL);

-- The default compression takes three times as long over a large tool result as all else together.
DO $$ BEGIN
    IF EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)) THEN
        EXECUTE 'ALTER TABLE batches ALTER body SET COMPRESSION lz4';
        EXECUTE 'ALTER TABLE checkpoints ALTER body SET COMPRESSION lz4';
    END IF;
END $$;

CREATE TABLE tasks (
    id uuid PRIMARY KEY,
    version bigint NOT NULL,
    context bytea NOT NULL,
    state smallint NOT NULL,
    updated bigint NOT NULL,
    wake_at bigint,
    owner uuid,
    details bytea NOT NULL
);
CREATE INDEX tasks_by_context ON tasks (context);
CREATE INDEX tasks_by_wake_at ON tasks (wake_at) WHERE wake_at IS NOT NULL;

-- Each participant's tasks in the order in which they are listed, and how many there are.
CREATE TABLE members (
    participant bytea NOT NULL,
    state smallint NOT NULL,
    updated bigint NOT NULL,
    task uuid NOT NULL,
    PRIMARY KEY (participant, state, updated, task)
);
CREATE TABLE member_counts (
    participant bytea NOT NULL,
    state smallint NOT NULL,
    tasks bigint NOT NULL,
    PRIMARY KEY (participant, state)
);

CREATE TABLE messages (
    sender bytea NOT NULL,
    id bytea NOT NULL,
    task uuid NOT NULL,
    PRIMARY KEY (sender, id)
);
CREATE INDEX messages_by_task ON messages (task);

-- The empty payer holds the day's total.
CREATE TABLE spends (
    day integer NOT NULL,
    payer bytea NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (day, payer)
);

-- The last minute's uses of each rate limit, numbered in order. They are not worth an fsync.
CREATE UNLOGGED TABLE uses (
    key bytea NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL,
    PRIMARY KEY (key, number)
);

CREATE TABLE credentials (
    hash bytea PRIMARY KEY,
    id bytea NOT NULL,
    participant bytea NOT NULL,
    kind smallint NOT NULL,
    created bigint NOT NULL,
    expires bigint
);
CREATE INDEX credentials_by_participant ON credentials (participant);

CREATE TABLE webhooks (
    task uuid NOT NULL,
    owner bytea NOT NULL,
    id bytea NOT NULL,
    config bytea NOT NULL,
    delivered bigint NOT NULL,
    failures bigint NOT NULL,
    held_until bigint NOT NULL,
    behind boolean NOT NULL,
    PRIMARY KEY (task, owner, id)
);
CREATE INDEX webhooks_behind ON webhooks (held_until) WHERE behind;

-- One commit. The fields from context to participants are null when its listing has not changed.
CREATE TYPE entry AS (
    task uuid,
    version bigint,
    batch bytea,
    owner uuid,
    wake_at bigint,
    checkpoint bytea,
    context bytea,
    state smallint,
    updated bigint,
    details bytea,
    participants bytea[],
    sender bytea,
    message bytea,
    payer bytea,
    day integer,
    tokens bigint
);

-- Tells the other processes that these tasks have changed. A notice holds under 8,000 bytes.
CREATE FUNCTION announce(origin uuid, moved uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('tiny_harness', concat(origin, ' moved ', string_agg(id::text, ' ')))
    FROM unnest(moved) WITH ORDINALITY AS it (id, place) GROUP BY place / 200;
END $$;

-- Applies each entry whole or not at all, and returns a verdict for each, or nothing if the author
-- has lost its lease. No two entries have the same task or message. Every function here locks
-- tasks first, and locks the rows of a table in order, so nodes do not deadlock.
CREATE FUNCTION append(origin uuid, author uuid, entries entry[])
RETURNS TABLE (subject uuid, is_stored boolean, holder uuid, wakes_webhooks boolean)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_hashjoin = off SET enable_mergejoin = off
AS $$
DECLARE
    older uuid[] := ARRAY(SELECT task FROM unnest(entries) WHERE version > 1);
BEGIN
    -- The lease cannot be taken away between this check and the commit.
    PERFORM FROM nodes WHERE id = author FOR KEY SHARE;
    IF author IS NOT NULL AND NOT FOUND THEN
        RETURN;
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
    PERFORM FROM tasks WHERE id = ANY (older) ORDER BY id FOR NO KEY UPDATE;
    PERFORM announce(origin, older);

    RETURN QUERY
    WITH judged AS MATERIALIZED (
        SELECT e.*, t.state AS old_state, t.updated AS old_updated, m.task AS accepted_by,
            m.task IS NULL AND e.version = coalesce(t.version, 0) + 1 AS is_next
        FROM unnest(entries) e
        LEFT JOIN tasks t ON t.id = e.task
        LEFT JOIN messages m ON (m.sender, m.id) = (e.sender, e.message)
    ), accepted AS MATERIALIZED (
        SELECT * FROM judged WHERE is_next
    ), listed AS MATERIALIZED (
        SELECT participant, state, updated, task, old_state, old_updated
        FROM accepted, unnest(participants) participant
    ), unlisted AS (
        -- Nobody ever leaves a task, so its participants now include all who had it listed.
        DELETE FROM members m USING listed l
        WHERE (m.participant, m.state, m.updated, m.task) = (l.participant, l.old_state, l.old_updated, l.task)
            AND (l.state, l.updated) <> (l.old_state, l.old_updated)
        RETURNING m.participant, m.state, -1 AS change
    ), relisted AS (
        INSERT INTO members SELECT participant, state, updated, task FROM listed
        ON CONFLICT DO NOTHING
        RETURNING participant, state, 1 AS change
    ), counted AS (
        INSERT INTO member_counts AS c
        SELECT participant, state, sum(change) FROM (TABLE unlisted UNION ALL TABLE relisted) changes
        GROUP BY 1, 2 HAVING sum(change) <> 0 ORDER BY 1, 2
        ON CONFLICT (participant, state) DO UPDATE SET tasks = c.tasks + excluded.tasks
    ), spent AS (
        INSERT INTO spends AS s
        SELECT day, account, sum(tokens) FROM accepted, unnest(ARRAY[payer, '']) account
        WHERE payer IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2
        ON CONFLICT (day, payer) DO UPDATE SET tokens = s.tokens + excluded.tokens
    ), logged AS (
        INSERT INTO batches SELECT task, version, batch FROM accepted
    ), checkpointed AS (
        INSERT INTO checkpoints SELECT task, version, checkpoint FROM accepted WHERE checkpoint IS NOT NULL
        ON CONFLICT (task) DO UPDATE SET version = excluded.version, body = excluded.body
    ), moved AS (
        UPDATE tasks t SET version = a.version, wake_at = a.wake_at, owner = a.owner,
            state = coalesce(a.state, t.state), updated = coalesce(a.updated, t.updated),
            details = coalesce(a.details, t.details)
        FROM accepted a WHERE t.id = a.task AND a.version > 1
    ), fallen_behind AS (
        UPDATE webhooks w SET behind = true FROM accepted a
        WHERE w.task = a.task AND a.version > 1 AND NOT w.behind AND w.delivered < a.version
        RETURNING 1
    ), created AS (
        INSERT INTO tasks SELECT task, version, context, state, updated, wake_at, owner, details
        FROM accepted WHERE version = 1 ORDER BY task
    ), received AS (
        INSERT INTO messages SELECT sender, message, task FROM accepted
        WHERE sender IS NOT NULL ORDER BY 1, 2
    )
    SELECT task, is_next, accepted_by, EXISTS (TABLE fallen_behind) FROM judged;
END $$;

CREATE FUNCTION purge(origin uuid, subject uuid, at_version bigint, participants bytea[])
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    gone tasks;
BEGIN
    DELETE FROM tasks WHERE id = subject AND version = at_version RETURNING * INTO gone;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    DELETE FROM batches WHERE task = subject;
    DELETE FROM checkpoints WHERE task = subject;
    DELETE FROM messages WHERE task = subject;
    DELETE FROM webhooks WHERE task = subject;
    DELETE FROM members
    WHERE participant = ANY (participants) AND (state, updated, task) = (gone.state, gone.updated, subject);
    INSERT INTO member_counts AS c SELECT it, gone.state, -1 FROM unnest(participants) it ORDER BY 1
    ON CONFLICT (participant, state) DO UPDATE SET tasks = c.tasks - 1;
    PERFORM announce(origin, ARRAY[subject]);
    RETURN true;
END $$;

-- Counts a use and returns null, or returns the time of the use that must leave the window first.
CREATE FUNCTION admit(counter bytea, allowed bigint, moment bigint, window_start bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    next bigint;
    blocker bigint;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(encode(counter, 'hex'), 0));
    SELECT coalesce(max(number), 0) + 1 INTO next FROM uses WHERE key = counter;
    SELECT at INTO blocker FROM uses WHERE (key, number) = (counter, next - allowed) AND at > window_start;
    IF FOUND OR allowed = 0 THEN
        RETURN coalesce(blocker, moment);
    END IF;
    INSERT INTO uses VALUES (counter, next, moment);
    RETURN NULL;
END $$;
