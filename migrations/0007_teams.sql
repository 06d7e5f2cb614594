ALTER TABLE dialogs
    -- Set on the hidden dialog of a delegated run.
    ADD parent_run_id uuid REFERENCES runs ON DELETE CASCADE,
    -- A space is a hidden dialog of its maker, with no runs. Its events are its messages.
    ADD is_space boolean NOT NULL DEFAULT false;
CREATE INDEX dialogs_of_parent ON dialogs (parent_run_id) WHERE parent_run_id IS NOT NULL;
CREATE INDEX runs_of_root ON runs ((ancestors[1])) WHERE ancestors <> '{}';
CREATE INDEX spaces_of_maker ON dialogs (tenant, user_name) WHERE is_space;

-- The members of spaces. Each belongs to a user: it is they, their agent or their token.
CREATE TABLE nodes (
    id uuid PRIMARY KEY,
    space_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    name text NOT NULL,
    kind text NOT NULL,
    tenant text NOT NULL,
    user_name text NOT NULL,
    -- An agent's dialog, and its owner's roles when it was bound.
    dialog_id uuid REFERENCES dialogs ON DELETE CASCADE,
    roles text[] NOT NULL,
    -- The hash of an outside agent's token.
    digest bytea UNIQUE,
    -- What tells it from its user's other nodes.
    acts_as uuid GENERATED ALWAYS AS
        (CASE kind WHEN 'agent' THEN dialog_id WHEN 'outside' THEN id END) STORED,
    -- Its inbox waits until then, after a quota has refused a run.
    not_before timestamptz NOT NULL DEFAULT '-infinity',
    UNIQUE (space_id, name)
);
CREATE INDEX nodes_of_owner ON nodes (tenant, user_name, space_id);
CREATE INDEX nodes_of_dialog ON nodes (dialog_id) WHERE dialog_id IS NOT NULL;

-- What must be searched of a message. The rest is in the space's event of that number.
CREATE TABLE space_messages (
    id uuid PRIMARY KEY,
    space_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    seq bigint NOT NULL,
    tenant text NOT NULL,
    user_name text NOT NULL,
    sender text NOT NULL,
    refs bigint[] NOT NULL,
    -- The message that set off the exchange, and how many agents' messages lead from it to here.
    chain uuid NOT NULL,
    hops integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (space_id, seq)
);
CREATE INDEX space_messages_of_owner ON space_messages (tenant, user_name, created_at);
CREATE INDEX space_messages_of_chain ON space_messages (chain);

-- Messages that have not yet become runs.
CREATE TABLE inbox (
    node_id uuid NOT NULL REFERENCES nodes ON DELETE CASCADE,
    position bigint GENERATED ALWAYS AS IDENTITY,
    message_id uuid NOT NULL REFERENCES space_messages ON DELETE CASCADE,
    PRIMARY KEY (node_id, position)
);
CREATE INDEX inbox_by_message ON inbox (message_id);
