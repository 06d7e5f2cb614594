INSERT INTO surfaced.breaking_migrations VALUES (10);

-- A turn is a command with its answer. They count from 1 in each dialog, and an agent names an
-- earlier tool result by its turn.
ALTER TABLE surfaced.dialogs ADD turns integer NOT NULL DEFAULT 0;
ALTER TABLE surfaced.messages ADD turn integer;
UPDATE surfaced.messages m SET turn = numbered.turn
FROM (SELECT dialog_id, seq, count(*) FILTER (WHERE is_first) OVER in_order AS turn
      FROM (SELECT dialog_id, seq, run_id IS DISTINCT FROM lag(run_id) OVER in_order AS is_first
            FROM surfaced.messages WINDOW in_order AS (PARTITION BY dialog_id ORDER BY seq)) marked
      WINDOW in_order AS (PARTITION BY dialog_id ORDER BY seq)) numbered
WHERE m.dialog_id = numbered.dialog_id AND m.seq = numbered.seq;
ALTER TABLE surfaced.messages ALTER turn SET NOT NULL;
CREATE INDEX messages_by_turn ON surfaced.messages (dialog_id, turn);
UPDATE surfaced.dialogs d SET turns = counted.turns
FROM (SELECT dialog_id, max(turn) AS turns FROM surfaced.messages GROUP BY dialog_id) counted
WHERE d.id = counted.dialog_id;

ALTER TABLE surfaced.steps
    -- What the model's provider needs back with the call, such as signed reasoning.
    ADD provider_state json,
    -- The start of a large result, so that later turns need not read all of it.
    ADD preview json;

-- Those of its input tokens that the provider read from its cache.
ALTER TABLE surfaced.runs ADD cached_input_tokens bigint NOT NULL DEFAULT 0;

-- What the agent's model wrote about a dialog's turns, from the first to `through_turn`.
CREATE TABLE surfaced.summaries (
    dialog_id uuid NOT NULL REFERENCES surfaced.dialogs ON DELETE CASCADE,
    through_turn integer NOT NULL,
    text json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dialog_id, through_turn)
);

ALTER TYPE surfaced.run_update ADD ATTRIBUTE cached_input_tokens bigint;
ALTER TYPE surfaced.step_update ADD ATTRIBUTE provider_state json, ADD ATTRIBUTE preview json;

CREATE OR REPLACE FUNCTION surfaced.save_dialog(dialog uuid, change surfaced.dialog_change,
                                                last_write integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    admission surfaced.admission := change.admission;
    new_dialog surfaced.new_dialog := change.new_dialog;
    new_run surfaced.new_run := change.new_run;
    run surfaced.run_update := change.run;
    new_job surfaced.new_job := change.job;
    message surfaced.new_message := change.message;
    new_step surfaced.step_update;
    new_surface surfaced.surface_update;
    new_urls surfaced.new_urls;
    this_turn integer;
BEGIN
    IF admission.since IS NOT NULL THEN
        INSERT INTO surfaced.quotas AS q (tenant, user_name, since, commands)
        VALUES (change.tenant, change.user_name, admission.since, admission.commands)
        ON CONFLICT (tenant, user_name) DO UPDATE
        SET since = excluded.since, commands = excluded.commands, version = q.version + 1;
    END IF;
    IF admission.key IS NOT NULL THEN
        INSERT INTO surfaced.idempotency_keys (tenant, user_name, key, fingerprint, made)
        VALUES (change.tenant, change.user_name, admission.key, admission.fingerprint, new_run.id);
    END IF;
    IF new_dialog.agent IS NOT NULL THEN
        INSERT INTO surfaced.dialogs (id, tenant, user_name, agent, title, listed, protocol,
                                      catalog_id, catalog_hash, parent_run_id, created_at, active_at)
        VALUES (dialog, change.tenant, change.user_name, new_dialog.agent, new_dialog.title,
                new_dialog.listed, new_dialog.protocol, new_dialog.catalog_id,
                new_dialog.catalog_hash, new_dialog.parent_run_id, new_dialog.created_at,
                new_dialog.created_at);
    END IF;
    IF new_dialog.thread IS NOT NULL THEN
        INSERT INTO surfaced.threads (tenant, user_name, agent, name, dialog_id)
        VALUES (change.tenant, change.user_name, new_dialog.agent, new_dialog.thread, dialog);
    END IF;
    IF new_run.id IS NOT NULL THEN
        INSERT INTO surfaced.runs (id, dialog_id, tenant, user_name, roles, status, first_seq,
                                   request, ancestors, is_unattended, request_id, traceparent,
                                   created_at, queued_at, expires_at)
        VALUES (new_run.id, dialog, change.tenant, change.user_name, new_run.roles, 'queued',
                new_run.first_seq, new_run.request, new_run.ancestors, new_run.is_unattended,
                new_run.request_id, new_run.traceparent, new_run.created_at, new_run.created_at,
                new_run.expires_at);
    END IF;
    IF run.id IS NOT NULL THEN
        UPDATE surfaced.runs SET status = run.status, roles = run.roles,
            is_unattended = run.is_unattended, leases_lost = run.leases_lost, draft = run.draft,
            expires_at = run.expires_at, relayed_approval = run.relayed_approval,
            ran_for = run.ran_for, input_tokens = input_tokens + run.input_tokens,
            cached_input_tokens = cached_input_tokens + run.cached_input_tokens,
            output_tokens = output_tokens + run.output_tokens, plan = coalesce(run.plan, plan),
            task_state = coalesce(run.task_state, task_state), result = run.result,
            error = run.error, cause = coalesce(run.cause, cause), final_seq = run.final_seq,
            finished_at = CASE WHEN run.final_seq IS NOT NULL THEN now() END,
            queued_at = CASE WHEN new_job.run_id IS NULL THEN queued_at ELSE now() END,
            writes = CASE WHEN run.attempt_ended_as IS NULL THEN writes ELSE last_write END,
            attempts = CASE WHEN run.attempt_ended_as IS NULL THEN attempts
                ELSE jsonb_set(attempts, '{-1}', attempts -> -1
                    || jsonb_build_object('ended_at', now(), 'ended_as', run.attempt_ended_as)) END
        WHERE id = run.id;
    END IF;
    IF run.removes_job THEN
        DELETE FROM apalis.jobs WHERE id = run.id::text;
    END IF;
    IF new_job.run_id IS NOT NULL THEN
        -- `run_at` only orders the jobs. It lies after now(), so apalis's trigger sends no NOTIFY,
        -- which would make all such commits wait for each other.
        INSERT INTO apalis.jobs (id, job_type, job, priority, run_at)
        VALUES (new_job.run_id::text, new_job.agent,
                convert_to(to_json(change.tenant)::text, 'UTF8'), new_job.priority,
                clock_timestamp() + new_job.delay);
    END IF;
    IF message.id IS NOT NULL THEN
        UPDATE surfaced.dialogs SET active_at = now(), title = coalesce(title, message.title),
            turns = turns + (new_run.id IS NOT NULL)::integer,
            task_state = coalesce(message.task_state, task_state),
            renderer_errors = CASE WHEN message.clears_renderer_errors THEN '[]'
                                   ELSE renderer_errors END
        WHERE id = dialog RETURNING turns INTO this_turn;
        INSERT INTO surfaced.messages (dialog_id, seq, id, run_id, content, turn)
        VALUES (dialog, message.seq, message.id, message.run_id, message.content, this_turn);
    END IF;
    FOREACH new_step IN ARRAY change.steps LOOP
        INSERT INTO surfaced.steps AS s (id, run_id, seq, is_write, is_open, step, result, decision,
                                         provider_state, preview)
        VALUES (new_step.*)
        ON CONFLICT (id) DO UPDATE SET is_open = excluded.is_open, step = excluded.step,
            result = excluded.result, preview = excluded.preview,
            decision = coalesce(excluded.decision, s.decision),
            provider_state = coalesce(excluded.provider_state, s.provider_state);
    END LOOP;
    FOREACH new_surface IN ARRAY change.surfaces LOOP
        IF new_surface.surface IS NULL THEN
            DELETE FROM surfaced.surfaces WHERE dialog_id = dialog AND id = new_surface.id;
        ELSE
            INSERT INTO surfaced.surfaces (dialog_id, id, position, revision, surface, sizes, excerpts)
            VALUES (dialog, new_surface.*)
            ON CONFLICT (dialog_id, id) DO UPDATE SET position = excluded.position,
                revision = excluded.revision, surface = excluded.surface, sizes = excluded.sizes,
                excerpts = excluded.excerpts;
        END IF;
    END LOOP;
    FOREACH new_urls IN ARRAY change.urls LOOP
        INSERT INTO surfaced.dialog_urls AS seen (dialog_id, digest, url, trusted, seq)
        SELECT DISTINCT dialog, sha256(url), url, new_urls.trusted, new_urls.seq
        FROM unnest(new_urls.urls) AS url
        ON CONFLICT (dialog_id, digest) DO UPDATE
        SET trusted = seen.trusted OR new_urls.from_user, seq = excluded.seq;
    END LOOP;
END $$;

-- A password that a click carried is kept no longer than its run. It is cut out of the request's
-- text, because the JSON operators fail on a request that holds \u0000.
CREATE FUNCTION surfaced.forget_passwords() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.request := regexp_replace(NEW.request::text, '^\{"passwords":"[0-9a-f]*",', '{')::json;
    RETURN NEW;
END $$;

CREATE TRIGGER forget_passwords BEFORE UPDATE OF finished_at ON surfaced.runs FOR EACH ROW
WHEN (NEW.finished_at IS NOT NULL AND starts_with(NEW.request::text, '{"passwords":'))
EXECUTE FUNCTION surfaced.forget_passwords();
