-- `words` is in the `russian` configuration, which stems Latin words as English.
CREATE TABLE memories (
    id uuid PRIMARY KEY,
    tenant text NOT NULL,
    user_name text NOT NULL,
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    -- No foreign key: a memory outlives a pruned run.
    run_id uuid NOT NULL,
    kind text NOT NULL,
    text json NOT NULL,
    importance float8 NOT NULL,
    words tsvector NOT NULL,
    -- Of an episode: the facts that its run was shown, and so may have repeated.
    facts uuid[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX memories_of_owner ON memories (tenant, user_name, id);
CREATE INDEX facts_of_owner ON memories (tenant, user_name) WHERE kind = 'fact';
CREATE INDEX memories_of_run ON memories (dialog_id, run_id);
-- With no pending list, which every search would have to read through.
CREATE INDEX memories_by_word ON memories USING gin (words) WITH (fastupdate = off);

-- An agent's `knowledge_dir`, in passages.
CREATE TABLE knowledge (
    agent text NOT NULL,
    digest bytea NOT NULL,
    passage json NOT NULL,
    words tsvector NOT NULL,
    PRIMARY KEY (agent, digest)
);
CREATE INDEX knowledge_by_word ON knowledge USING gin (words) WITH (fastupdate = off);

CREATE TABLE files (
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    name text NOT NULL,
    tenant text NOT NULL,
    user_name text NOT NULL,
    written_by text NOT NULL,
    size bigint NOT NULL,
    digest bytea NOT NULL,
    content bytea NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dialog_id, name)
);
CREATE INDEX files_of_owner ON files (tenant, user_name) INCLUDE (size);
