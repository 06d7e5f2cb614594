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
    -- The turn that a rewind undoes this change with, if the dialog can be rewound.
    undone_with integer;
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
    IF message.task_state IS NOT NULL THEN
        INSERT INTO surfaced.earlier_task_states (dialog_id, turn, task_state)
        SELECT id, turns, task_state FROM surfaced.dialogs WHERE id = dialog AND listed
        ON CONFLICT DO NOTHING;
    END IF;
    IF message.id IS NOT NULL THEN
        UPDATE surfaced.dialogs SET active_at = now(), title = coalesce(title, message.title),
            turns = turns + (new_run.id IS NOT NULL)::integer,
            commanded_at = greatest(commanded_at, CASE WHEN NOT new_run.is_unattended THEN coalesce(
                (SELECT w.created_at FROM surfaced.waiting_commands w WHERE w.run_id = new_run.id),
                now()) END),
            task_state = coalesce(message.task_state, task_state),
            renderer_errors = CASE WHEN message.clears_renderer_errors THEN '[]'
                                   ELSE renderer_errors END
        WHERE id = dialog
        RETURNING turns, CASE WHEN listed THEN turns - (new_run.id IS NOT NULL)::integer END
        INTO this_turn, undone_with;
        INSERT INTO surfaced.messages (dialog_id, seq, id, run_id, content, turn, starts_context)
        VALUES (dialog, message.seq, message.id, message.run_id, message.content, this_turn,
                message.starts_context);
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
        IF undone_with > 0 THEN
            INSERT INTO surfaced.earlier_surfaces
                (dialog_id, turn, id, position, revision, surface, sizes, excerpts)
            SELECT dialog, undone_with, new_surface.id, s.position, s.revision, s.surface, s.sizes, s.excerpts
            FROM (SELECT) AS always
                LEFT JOIN surfaced.surfaces s ON s.dialog_id = dialog AND s.id = new_surface.id
            ON CONFLICT DO NOTHING;
        END IF;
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
        INSERT INTO surfaced.dialog_urls AS seen (dialog_id, digest, url, trusted, seq, first_seq)
        SELECT DISTINCT dialog, sha256(url), url, new_urls.trusted, new_urls.seq, new_urls.seq
        FROM unnest(new_urls.urls) AS url
        ON CONFLICT (dialog_id, digest) DO UPDATE
        SET trusted = seen.trusted OR new_urls.from_user, seq = excluded.seq,
            vouched_seq = CASE WHEN new_urls.from_user AND NOT seen.trusted THEN excluded.seq
                               ELSE seen.vouched_seq END;
    END LOOP;
END $$;
