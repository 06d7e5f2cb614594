-- Null unless the surface has sources: then their shortest `every`, or else 0. It is cut out of
-- the text, because the JSON operators fail on a surface that holds \u0000.
ALTER TABLE surfaced.surfaces ADD refresh_seconds integer GENERATED ALWAYS AS
    (substring(left(surface::text, 40) FROM '^\{"refreshSeconds":([0-9]+),')::integer) STORED;

-- Retention needs it for the events that belong to no run.
ALTER TABLE surfaced.events ADD stored_at timestamptz NOT NULL DEFAULT now();

-- When a write last ended in the dialog, or in a run that it delegated to.
ALTER TABLE surfaced.dialogs ADD written_at timestamptz;

CREATE FUNCTION surfaced.note_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE surfaced.dialogs SET written_at = clock_timestamp()
    WHERE id = (SELECT dialog_id FROM surfaced.runs WHERE id =
                   (SELECT coalesce(ancestors[1], id) FROM surfaced.runs WHERE id = NEW.run_id));
    RETURN NULL;
END $$;

-- A write is stored as open before it is sent, so one that never was has changed nothing.
CREATE TRIGGER note_write AFTER UPDATE ON surfaced.steps FOR EACH ROW
WHEN (NEW.is_write AND NOT NEW.is_open AND NEW.decision IS DISTINCT FROM 'deny')
EXECUTE FUNCTION surfaced.note_write();

-- The latest request to fetch a surface's sources. It is unlogged, so a poll that finds nothing
-- new waits for no disk. After a crash of Postgres, whoever still watches or waits asks again.
CREATE UNLOGGED TABLE surfaced.refreshes (
    dialog_id uuid NOT NULL,
    surface_id bytea NOT NULL,
    agent text NOT NULL,
    -- A hash of the dialog's owner, by which a worker shares out its room.
    owner_key bigint NOT NULL,
    -- Names the request. Only the latest one's result is stored.
    asked_at timestamptz,
    -- From when a worker may claim it, which a claim puts off for a lease. Null once answered.
    claimable_at timestamptz,
    -- These are kept until it is answered.
    roles json,
    sign_in uuid,
    inputs json,
    wants_all boolean NOT NULL DEFAULT false,
    -- When all of its sources were last asked for.
    all_asked_at timestamptz NOT NULL DEFAULT '-infinity',
    answer json,
    -- The surface's, as a watcher last saw it.
    revision bigint,
    PRIMARY KEY (dialog_id, surface_id),
    FOREIGN KEY (dialog_id, surface_id) REFERENCES surfaced.surfaces ON DELETE CASCADE
);
CREATE INDEX refreshes_to_claim ON surfaced.refreshes (claimable_at) WHERE claimable_at IS NOT NULL;

-- Asks for those of a watched dialog's newest live surfaces that are due. However many processes
-- call it, one asks. `wait` is the seconds until another is due, unless none will be.
CREATE FUNCTION surfaced.ask_due_refreshes(dialog uuid, watcher_roles json, watcher_sign_in uuid,
                                           newest integer, OUT asked integer, OUT wait float8)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    live record;
    due_at timestamptz;
BEGIN
    asked := 0;
    FOR live IN
        SELECT s.id, s.revision, nullif(s.refresh_seconds, 0) * interval '1 second' AS every,
            d.agent, d.tenant, d.user_name, d.active_at, d.written_at,
            (SELECT revision FROM surfaced.refreshes
             WHERE dialog_id = dialog AND surface_id = s.id) AS seen_revision
        FROM surfaced.dialogs d JOIN surfaced.surfaces s ON s.dialog_id = d.id
        WHERE d.id = dialog AND s.refresh_seconds IS NOT NULL
        ORDER BY s.revision DESC, s.position DESC LIMIT newest
    LOOP
        -- A surface that was drawn or restored has its data, though perhaps from before a write.
        IF live.seen_revision IS DISTINCT FROM live.revision THEN
            INSERT INTO surfaced.refreshes AS r
                (dialog_id, surface_id, agent, owner_key, revision, all_asked_at)
            VALUES (dialog, live.id, live.agent, surfaced.owner_lock(live.tenant, live.user_name),
                    live.revision,
                    CASE WHEN live.written_at IS NULL THEN live.active_at ELSE '-infinity' END)
            ON CONFLICT (dialog_id, surface_id) DO UPDATE
            SET revision = excluded.revision, all_asked_at = excluded.all_asked_at
            WHERE r.revision IS DISTINCT FROM excluded.revision;
        END IF;
        -- A timer waits for a fetch that is under way, or a slow tool would never get to answer.
        -- It may be a little early, so that timers which are due together share a statement.
        UPDATE surfaced.refreshes
        SET asked_at = greatest(clock_timestamp(), asked_at + interval '1 microsecond'),
            claimable_at = now(), all_asked_at = clock_timestamp(), wants_all = true,
            roles = watcher_roles, sign_in = watcher_sign_in
        WHERE dialog_id = dialog AND surface_id = live.id
            AND (all_asked_at < live.written_at
                 OR (claimable_at IS NULL OR asked_at < now() - interval '1 minute' AND claimable_at < now())
                     AND all_asked_at + live.every < now() + interval '250 milliseconds')
        RETURNING all_asked_at + live.every INTO due_at;
        IF FOUND THEN
            asked := asked + 1;
        ELSE
            SELECT all_asked_at + live.every INTO due_at FROM surfaced.refreshes
            WHERE dialog_id = dialog AND surface_id = live.id;
        END IF;
        IF due_at IS NOT NULL THEN
            wait := least(wait, extract(epoch FROM greatest(due_at, now() + interval '0.5 seconds') - now()));
        END IF;
    END LOOP;
END $$;
