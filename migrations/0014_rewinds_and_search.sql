-- Older releases would end turns without storing what undoes them.
INSERT INTO surfaced.breaking_migrations VALUES (14);

-- The turns up to this one were stored without what is needed to undo them.
ALTER TABLE surfaced.dialogs ADD irreversible_turns integer NOT NULL DEFAULT 0;
UPDATE surfaced.dialogs SET irreversible_turns = turns WHERE listed AND turns > 0;

-- A surface as it was before a turn first changed it. What a user types and sends with a command
-- belongs to the turn before, so it is still there when that command is edited.
CREATE TABLE surfaced.earlier_surfaces (
    dialog_id uuid NOT NULL REFERENCES surfaced.dialogs ON DELETE CASCADE,
    turn integer NOT NULL,
    id bytea NOT NULL,
    -- These are all null if there was no such surface.
    position integer,
    revision bigint,
    surface json,
    sizes json,
    excerpts text[],
    PRIMARY KEY (dialog_id, turn, id)
);

-- The task state as it was before its first change during a turn, or after that turn.
CREATE TABLE surfaced.earlier_task_states (
    dialog_id uuid NOT NULL REFERENCES surfaced.dialogs ON DELETE CASCADE,
    turn integer NOT NULL,
    task_state json NOT NULL,
    PRIMARY KEY (dialog_id, turn)
);

CREATE FUNCTION surfaced.surfaces_before(dialog uuid, first_turn integer)
RETURNS TABLE (id bytea, "position" integer, revision bigint, surface json, sizes json, excerpts text[])
LANGUAGE sql STABLE AS $$
    SELECT id, position, revision, surface, sizes, excerpts FROM (
        SELECT DISTINCT ON (id) * FROM (
            SELECT turn, id, position, revision, surface, sizes, excerpts
            FROM surfaced.earlier_surfaces WHERE dialog_id = dialog AND turn >= first_turn
            UNION ALL
            SELECT NULL, id, position, revision, surface, sizes, excerpts
            FROM surfaced.surfaces WHERE dialog_id = dialog) known
        ORDER BY id, turn NULLS LAST) earliest
    WHERE surface IS NOT NULL
$$;

ALTER TABLE surfaced.dialog_urls
    -- When the dialog first saw it.
    ADD first_seq bigint NOT NULL DEFAULT 0,
    -- When the user typed a URL that had been the agent's own.
    ADD vouched_seq bigint;

ALTER TABLE surfaced.runs
    -- No foreign keys, since retention deletes the older run first.
    ADD replaces uuid,
    ADD replaced_by uuid,
    -- Its number among the versions of its turn.
    ADD version integer NOT NULL DEFAULT 1,
    -- Set when it gets a later version: the surfaces that it drew, as it left them.
    ADD drawn_surfaces json,
    ADD feedback json;

-- Messages that have left the history.
CREATE TABLE surfaced.replaced_messages (
    run_id uuid NOT NULL REFERENCES surfaced.runs ON DELETE CASCADE,
    seq bigint NOT NULL,
    id uuid NOT NULL,
    content json NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (run_id, seq)
);

-- Writes of turns that are no longer in the history. The agent is told of them from `turn` on.
CREATE TABLE surfaced.standing_writes (
    dialog_id uuid NOT NULL REFERENCES surfaced.dialogs ON DELETE CASCADE,
    -- No foreign key: in a fork, it is a step of the original.
    step_id uuid NOT NULL,
    turn integer NOT NULL,
    step json NOT NULL,
    -- Null if it is large.
    result json,
    PRIMARY KEY (dialog_id, step_id)
);

-- `pg_column_size` does not unpack a value.
CREATE FUNCTION surfaced.if_small(value json) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN pg_column_size(value) > 4096 THEN NULL
                WHEN octet_length(value::text) <= 2048 THEN value END
$$;

ALTER TABLE surfaced.messages ADD starts_context boolean NOT NULL DEFAULT false;
CREATE INDEX fresh_contexts ON surfaced.messages (dialog_id, seq) WHERE starts_context;
ALTER TYPE surfaced.new_message ADD ATTRIBUTE starts_context boolean;

-- How many of a dialog's turns lie before its latest fresh context. Its agent sees none of them.
CREATE FUNCTION surfaced.hidden_turns(dialog uuid) RETURNS integer LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN coalesce((SELECT turn - 1 FROM surfaced.messages
                     WHERE dialog_id = dialog AND starts_context ORDER BY seq DESC LIMIT 1), 0);
END $$;

-- The id of a row's copy in a fork. It keeps the time in the original's id, and so its order.
CREATE FUNCTION surfaced.forked_id(id uuid, fork uuid) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (left(id::text, 20) || left(encode(sha256(uuid_send(id) || uuid_send(fork)), 'hex'), 15))::uuid
$$;

-- A value's copy in a fork, whose URLs lead to the fork. The size stays the same.
CREATE FUNCTION surfaced.forked_text(value text, original uuid, fork uuid) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(value, '/v1/dialogs/' || original::text || '/', '/v1/dialogs/' || fork::text || '/')
$$;

CREATE FUNCTION surfaced.forked_json(value json, original uuid, fork uuid) RETURNS json
LANGUAGE sql IMMUTABLE AS $$
    SELECT surfaced.forked_text(value::text, original, fork)::json
$$;

-- Messages in the form in which they are searched. A search first adds those that are missing, so
-- storing a message costs nothing here.
CREATE TABLE surfaced.searchable_messages (
    dialog_id uuid NOT NULL,
    seq bigint NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (dialog_id, seq),
    FOREIGN KEY (dialog_id, seq) REFERENCES surfaced.messages ON DELETE CASCADE
);
