-- What users, agents and tools wrote is `json`, not `jsonb` or `text`: only `json` can hold NUL.

CREATE TABLE tokens (
    id uuid PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    tenant text NOT NULL,
    user_name text NOT NULL,
    roles text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Every catalog document that was ever offered. Rows are never changed or deleted.
CREATE TABLE catalogs (
    hash text PRIMARY KEY,
    catalog_id text NOT NULL,
    document json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- The last good copy from each remote source.
CREATE TABLE catalog_copies (
    source text PRIMARY KEY,
    hash text NOT NULL REFERENCES catalogs,
    fetched_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE dialogs (
    id uuid PRIMARY KEY,
    tenant text NOT NULL,
    user_name text NOT NULL,
    agent text NOT NULL,
    title text,
    -- False for a one-shot generation, which is never listed or continued.
    listed boolean NOT NULL,
    protocol text NOT NULL,
    catalog_id text NOT NULL,
    -- No foreign key: every new dialog would lock the same catalog row.
    catalog_hash text NOT NULL,
    last_seq bigint NOT NULL DEFAULT 0,
    -- Retention has deleted the events up to this number.
    pruned_seq bigint NOT NULL DEFAULT 0,
    task_state json NOT NULL DEFAULT '{}',
    -- What renderers have reported since the last command.
    renderer_errors json NOT NULL DEFAULT '[]',
    created_at timestamptz NOT NULL DEFAULT now(),
    active_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX dialogs_of_owner ON dialogs (tenant, user_name, active_at, id) WHERE listed;

CREATE TABLE runs (
    id uuid PRIMARY KEY,
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    tenant text NOT NULL,
    user_name text NOT NULL,
    -- The owner's, as of the command or the latest approval.
    roles text[] NOT NULL DEFAULT '{}',
    status text NOT NULL,
    -- The numbers of its `run.queued` and its terminal event.
    first_seq bigint NOT NULL,
    final_seq bigint,
    -- The command, with the user's edits and the renderer errors that came with it.
    request json NOT NULL,
    -- The HTTP request that brought it, and that request's place in a trace.
    request_id uuid,
    traceparent text,
    attempt integer NOT NULL DEFAULT 0,
    -- Who made each attempt, when, and how it ended.
    attempts jsonb NOT NULL DEFAULT '[]',
    -- The number of the attempt's last write.
    writes integer NOT NULL DEFAULT 0,
    leases_lost integer NOT NULL DEFAULT 0,
    -- The runs that wait for this one, the user's own first.
    ancestors uuid[] NOT NULL DEFAULT '{}',
    -- The approval that a run below this one waits for.
    relayed_approval json,
    -- The surfaces that streamed output has touched; null while nothing has streamed.
    draft json,
    plan json,
    -- Becomes the dialog's when the run completes.
    task_state json,
    result json,
    error json,
    -- What the agent's provider said, for the operator alone.
    cause json,
    input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens bigint NOT NULL DEFAULT 0,
    -- Running time of earlier attempts, and the start of this one.
    ran_for interval NOT NULL DEFAULT '0',
    started_at timestamptz,
    queued_at timestamptz NOT NULL DEFAULT now(),
    -- When waiting for a worker or an approval ends.
    expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    UNIQUE (dialog_id, first_seq),
    CHECK ((finished_at IS NOT NULL) = (status IN ('completed', 'failed', 'cancelled')))
);
CREATE UNIQUE INDEX one_unfinished_run ON runs (dialog_id) WHERE finished_at IS NULL;
CREATE INDEX unfinished_runs_of_owner ON runs (tenant, user_name)
    WHERE finished_at IS NULL AND ancestors = '{}';
CREATE INDEX waiting_runs ON runs (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE steps (
    id uuid PRIMARY KEY,
    run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- The number of its `step.started`.
    seq bigint NOT NULL,
    is_write boolean NOT NULL,
    is_open boolean NOT NULL,
    step json NOT NULL,
    result json,
    decision text,
    UNIQUE (run_id, seq)
);

CREATE TABLE events (
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    seq bigint NOT NULL,
    run_id uuid NOT NULL,
    kind text NOT NULL,
    data json NOT NULL,
    PRIMARY KEY (dialog_id, seq)
);

CREATE TABLE messages (
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    -- The number of the event that reported it.
    seq bigint NOT NULL,
    id uuid NOT NULL,
    run_id uuid NOT NULL,
    -- Set when retention deletes the run.
    run_status text,
    content json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dialog_id, seq)
);

CREATE TABLE surfaces (
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    -- UTF-8. The agent chose it, so it may hold NUL.
    id bytea NOT NULL,
    position integer NOT NULL,
    revision bigint NOT NULL,
    surface json NOT NULL,
    PRIMARY KEY (dialog_id, id)
);

-- Who first brought each URL into a dialog. The agent's own never become trusted by an echo.
CREATE TABLE dialog_urls (
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    digest bytea NOT NULL,
    url bytea NOT NULL,
    trusted boolean NOT NULL,
    seq bigint NOT NULL,
    PRIMARY KEY (dialog_id, digest)
);
CREATE INDEX recent_trusted_urls ON dialog_urls (dialog_id, seq) WHERE trusted;

-- No foreign key: a key outlives what it made, so that a repeat cannot make it again.
CREATE TABLE idempotency_keys (
    tenant text NOT NULL,
    user_name text NOT NULL,
    key text NOT NULL,
    fingerprint bytea NOT NULL,
    made uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, user_name, key)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);

-- One row a user. Its lock makes that user's quotas exact across replicas.
CREATE TABLE quotas (
    tenant text NOT NULL,
    user_name text NOT NULL,
    -- Commands in the minute that began then.
    since timestamptz NOT NULL,
    commands bigint NOT NULL,
    -- Model tokens on that day.
    day timestamptz,
    tokens bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, user_name)
);

-- A job's id is its run's, a UUIDv7, so this order is first come, first served.
CREATE INDEX surfaced_pending_jobs ON apalis.jobs (job_type, id) WHERE status = 'Pending';
CREATE INDEX surfaced_leased_jobs ON apalis.jobs (lock_at) WHERE status = 'Running';
