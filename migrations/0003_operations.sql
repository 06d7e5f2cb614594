-- Replies that failed their checks.
CREATE TABLE rejected_replies (
    run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    rejection json NOT NULL,
    -- The agent's text, abridged. Only operators see it.
    reply json NOT NULL
);
CREATE INDEX rejected_replies_of_run ON rejected_replies (run_id);

-- What each worker process last said of itself. No run depends on this table.
CREATE TABLE workers (
    name text PRIMARY KEY,
    version text NOT NULL,
    agents text[] NOT NULL,
    slots bigint NOT NULL,
    runs bigint NOT NULL,
    is_draining boolean NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at timestamptz NOT NULL DEFAULT now(),
    -- When it counts as silent: one of its own lease periods after it was seen.
    expires_at timestamptz NOT NULL
);

-- Workers claim no run of these agents. '*' stands for all.
CREATE TABLE paused_agents (agent text PRIMARY KEY);

-- One row for each agent that has a job, a worker or a pause. Autoscalers may read it.
CREATE VIEW queue_status AS
WITH jobs AS (
    SELECT j.job_type AS agent,
           count(*) FILTER (WHERE j.status = 'Pending') AS queued,
           count(*) FILTER (WHERE j.status = 'Running') AS running,
           min(r.queued_at) FILTER (WHERE j.status = 'Pending') AS oldest
    FROM apalis.jobs j, LATERAL (SELECT queued_at FROM runs WHERE id = j.id::uuid OFFSET 0) r
    GROUP BY j.job_type),
serving AS (
    SELECT agent, count(*) AS workers, sum(slots)::bigint AS slots
    FROM workers, unnest(agents) AS agent
    WHERE expires_at > now() AND NOT is_draining
    GROUP BY agent)
SELECT agent,
       coalesce(queued, 0) AS queued,
       coalesce(running, 0) AS running,
       greatest(extract(epoch FROM now() - oldest), 0)::float8 AS oldest_seconds,
       coalesce(workers, 0) AS workers,
       coalesce(slots, 0) AS slots,
       EXISTS (SELECT FROM paused_agents p WHERE p.agent IN (known.agent, '*')) AS is_paused
FROM (jobs FULL JOIN serving USING (agent)
           FULL JOIN (SELECT agent FROM paused_agents WHERE agent <> '*') paused USING (agent)) known;

-- A release runs on a newer schema, as a rolling deploy needs. A migration that older releases
-- cannot live with adds its own number here, and they then refuse to start.
CREATE TABLE breaking_migrations (version bigint PRIMARY KEY);
