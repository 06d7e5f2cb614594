-- Browsers that have signed in. Only the hash of the cookie is kept.
CREATE TABLE sessions (
    digest bytea PRIMARY KEY,
    tenant text NOT NULL,
    user_name text NOT NULL,
    roles text[] NOT NULL,
    name text,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- One row: when a worker last began to prune, so that the others need not.
CREATE TABLE prune_schedule (began_at timestamptz NOT NULL);
INSERT INTO prune_schedule VALUES ('-infinity');
