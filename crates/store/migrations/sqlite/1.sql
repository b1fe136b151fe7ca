-- Times are microseconds since 1970, and days are YYYYMMDD in UTC.

CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID;

-- The log. Everything else about a task can be derived from it. A task names its last batch and
-- each batch the one before it, which spares every commit an index.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    task BLOB NOT NULL,
    previous INTEGER,
    -- The message that it accepts, if any.
    sender TEXT,
    message TEXT,
    body BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX batches_by_message ON batches (sender, message) WHERE sender IS NOT NULL;

CREATE TABLE checkpoints (task BLOB PRIMARY KEY, version INTEGER NOT NULL, body BLOB NOT NULL) STRICT;

CREATE TABLE tasks (
    id BLOB PRIMARY KEY,
    version INTEGER NOT NULL,
    last_batch INTEGER NOT NULL,
    context TEXT NOT NULL,
    state INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    wake_at INTEGER,
    details TEXT NOT NULL,
    -- Whether it has ever had a webhook. An append to any other task skips that table.
    hooked INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tasks_by_context ON tasks (context);
CREATE INDEX tasks_by_wake_at ON tasks (wake_at) WHERE wake_at IS NOT NULL;

-- Each participant's tasks in the order in which they are listed, and how many there are.
CREATE TABLE members (
    participant TEXT NOT NULL,
    state INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    task BLOB NOT NULL,
    PRIMARY KEY (participant, state, updated, task)
) STRICT, WITHOUT ROWID;
CREATE TABLE member_counts (
    participant TEXT NOT NULL,
    state INTEGER NOT NULL,
    tasks INTEGER NOT NULL,
    PRIMARY KEY (participant, state)
) STRICT, WITHOUT ROWID;

-- The empty payer holds the day's total.
CREATE TABLE spends (
    day INTEGER NOT NULL,
    payer TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (day, payer)
) STRICT, WITHOUT ROWID;

CREATE TABLE credentials (
    hash BLOB PRIMARY KEY,
    id TEXT NOT NULL,
    participant TEXT NOT NULL,
    kind INTEGER NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX credentials_by_participant ON credentials (participant);

CREATE TABLE webhooks (
    task BLOB NOT NULL,
    owner TEXT NOT NULL,
    id TEXT NOT NULL,
    config BLOB NOT NULL,
    delivered INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    held_until INTEGER NOT NULL,
    behind INTEGER NOT NULL,
    PRIMARY KEY (task, owner, id)
) STRICT;
CREATE INDEX webhooks_behind ON webhooks (held_until) WHERE behind;
