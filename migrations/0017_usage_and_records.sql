-- The ledger of tokens and cost. It names no dialog and no run, so it outlives them. An erased
-- user's name is '', and so is a model that is not known.
CREATE TABLE surfaced.usage_days (
    tenant text NOT NULL,
    user_name text NOT NULL,
    day date NOT NULL,
    agent text NOT NULL,
    model text NOT NULL,
    estimated boolean NOT NULL,
    input_tokens bigint NOT NULL,
    cached_input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    -- Null if the model had no price.
    cost numeric,
    unpriced_tokens bigint NOT NULL,
    PRIMARY KEY (tenant, user_name, day, agent, model, estimated)
);
CREATE INDEX usage_by_day ON surfaced.usage_days (day);

-- One row a request. Runs only add rows here, so they wait for no row that others write. Upkeep
-- moves them into the sums.
CREATE TABLE surfaced.new_usage (LIKE surfaced.usage_days);
CREATE INDEX new_usage_of_owner ON surfaced.new_usage (tenant, user_name);

-- The whole ledger. Operators may read it.
CREATE VIEW surfaced.usage AS
SELECT * FROM surfaced.usage_days UNION ALL SELECT * FROM surfaced.new_usage;

-- So that checking a tenant's limit does not read a row for each of its users.
CREATE TABLE surfaced.tenant_costs (
    tenant text NOT NULL,
    day date NOT NULL,
    cost numeric NOT NULL,
    PRIMARY KEY (tenant, day)
);

-- The requests that were counted lately. A worker that is in doubt about a commit counts again.
CREATE TABLE surfaced.counted_requests (id uuid PRIMARY KEY);

INSERT INTO surfaced.usage_days
SELECT r.tenant, r.user_name, (r.created_at AT TIME ZONE 'UTC')::date, d.agent, '', false,
       sum(input_tokens), sum(cached_input_tokens), sum(output_tokens), NULL,
       sum(input_tokens + output_tokens)
FROM surfaced.runs r JOIN surfaced.dialogs d ON d.id = r.dialog_id
WHERE input_tokens + output_tokens > 0
GROUP BY 1, 2, 3, 4;

ALTER TABLE surfaced.quotas DROP day, DROP tokens,
    -- No prompt is kept for a run that began before this.
    ADD prompts_withdrawn_at timestamptz;
CREATE INDEX quotas_by_withdrawal ON surfaced.quotas (prompts_withdrawn_at)
WHERE prompts_withdrawn_at IS NOT NULL;

-- What a run's timeline shows beside its steps. Each id is a UUIDv7 of when the thing began.
CREATE TABLE surfaced.run_records (
    run_id uuid NOT NULL REFERENCES surfaced.runs ON DELETE CASCADE,
    id uuid NOT NULL,
    kind text NOT NULL,
    record json NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- What was sent and received, by its record's id, if the config asks to keep that.
CREATE TABLE surfaced.prompts (
    run_id uuid NOT NULL REFERENCES surfaced.runs ON DELETE CASCADE,
    id uuid NOT NULL,
    prompt json NOT NULL,
    tenant text NOT NULL,
    user_name text NOT NULL,
    -- For a delegated run, that of the run that the user started.
    run_created_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (run_id, id)
);
CREATE INDEX prompts_by_age ON surfaced.prompts (created_at);
CREATE INDEX prompts_of_owner ON surfaced.prompts (tenant, user_name, run_created_at);

ALTER TABLE surfaced.rejected_replies ADD id uuid, ADD faults json;

-- The quota that last kept it from starting, for the timeline of its run.
ALTER TABLE surfaced.waiting_commands ADD quota_refusal text;

CREATE TYPE surfaced.new_record AS (id uuid, kind text, record json, prompt json);
CREATE TYPE surfaced.usage_entry AS (
    id uuid, model text, estimated boolean, input_tokens bigint, cached_input_tokens bigint,
    output_tokens bigint, cost text);
CREATE TYPE surfaced.record_batch AS (
    run_id uuid, tenant text, user_name text, agent text, records surfaced.new_record[],
    usage surfaced.usage_entry[]);
ALTER TYPE surfaced.log_change ADD ATTRIBUTE records surfaced.record_batch;

-- Returns the ids of the requests that had not been counted before. The run, if one is named,
-- must exist.
CREATE FUNCTION surfaced.save_records(batch surfaced.record_batch) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
    new_record surfaced.new_record;
    entry surfaced.usage_entry;
    counted uuid[] := '{}';
BEGIN
    FOREACH entry IN ARRAY batch.usage LOOP
        INSERT INTO surfaced.counted_requests VALUES (entry.id) ON CONFLICT DO NOTHING;
        CONTINUE WHEN NOT FOUND;
        counted := array_append(counted, entry.id);
        INSERT INTO surfaced.new_usage
        VALUES (batch.tenant, batch.user_name, (now() AT TIME ZONE 'UTC')::date, batch.agent,
                entry.model, entry.estimated, entry.input_tokens, entry.cached_input_tokens,
                entry.output_tokens, entry.cost::numeric,
                CASE WHEN entry.cost IS NULL THEN entry.input_tokens + entry.output_tokens ELSE 0 END);
    END LOOP;
    FOREACH new_record IN ARRAY batch.records LOOP
        EXIT WHEN batch.run_id IS NULL;
        INSERT INTO surfaced.run_records
        VALUES (batch.run_id, new_record.id, new_record.kind, new_record.record)
        ON CONFLICT DO NOTHING;
        IF FOUND AND new_record.prompt IS NOT NULL THEN
            INSERT INTO surfaced.prompts
            SELECT r.id, new_record.id, new_record.prompt, r.tenant, r.user_name, root.created_at
            FROM surfaced.runs r JOIN surfaced.runs root ON root.id = coalesce(r.ancestors[1], r.id)
            WHERE r.id = batch.run_id AND NOT EXISTS (
                SELECT FROM surfaced.quotas q
                WHERE q.tenant = r.tenant AND q.user_name = r.user_name
                    AND q.prompts_withdrawn_at >= root.created_at);
        END IF;
    END LOOP;
    RETURN counted;
END $$;

-- The same for work with no run, or whose run may have been deleted, and whose user may have been
-- erased. Erasure deletes the runs and then the quotas before it turns to the ledger, so these locks
-- make it wait for this commit.
CREATE FUNCTION surfaced.save_late_records(batch surfaced.record_batch) RETURNS uuid[]
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM surfaced.runs WHERE id = batch.run_id FOR KEY SHARE;
    IF NOT FOUND THEN
        batch.run_id := NULL;
        PERFORM FROM surfaced.quotas WHERE tenant = batch.tenant AND user_name = batch.user_name
        FOR KEY SHARE;
        IF NOT FOUND THEN
            batch.user_name := '';
        END IF;
    END IF;
    RETURN surfaced.save_records(batch);
END $$;

-- Stores each change whose log is free and still at the version that the change was made from, and
-- says of each whether it did. It waits for no lock, so one change cannot hold up the others.
CREATE OR REPLACE FUNCTION surfaced.save(changes surfaced.log_change[]) RETURNS boolean[]
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    change surfaced.log_change;
    is_saved boolean;
    saved boolean[] := '{}';
    new_events surfaced.new_event[] := '{}';
    new_event surfaced.new_event;
BEGIN
    FOREACH change IN ARRAY changes LOOP
        is_saved := pg_try_advisory_xact_lock(surfaced.log_lock(change.id));
        IF is_saved AND change.dialog IS DISTINCT FROM NULL THEN
            is_saved := surfaced.still_holds(change.id, change.dialog);
        END IF;
        IF is_saved AND change.version IS NULL THEN
            INSERT INTO surfaced.logs (id, last_seq) VALUES (change.id, change.last_seq);
        ELSIF is_saved THEN
            UPDATE surfaced.logs
            SET version = version + 1, last_seq = change.last_seq, writes = change.writes
            WHERE id = change.id AND version = change.version;
            is_saved := FOUND;
        END IF;
        saved := array_append(saved, is_saved);
        CONTINUE WHEN NOT is_saved;

        FOREACH new_event IN ARRAY change.events LOOP
            new_events := array_append(new_events, new_event);
        END LOOP;
        IF change.dialog IS DISTINCT FROM NULL THEN
            PERFORM surfaced.save_dialog(change.id, change.dialog, change.writes);
        END IF;
        IF change.records IS DISTINCT FROM NULL THEN
            PERFORM surfaced.save_records(change.records);
        END IF;
    END LOOP;
    INSERT INTO surfaced.events (log_id, seq, run_id, kind, data) SELECT * FROM unnest(new_events);
    RETURN saved;
END $$;
