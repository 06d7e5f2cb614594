CREATE TABLE schedules (
    id uuid PRIMARY KEY,
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    tenant text NOT NULL,
    user_name text NOT NULL,
    -- The owner's, when the schedule was made.
    roles text[] NOT NULL,
    text json NOT NULL,
    -- Both null for a schedule that fires once.
    cron text,
    time_zone text,
    next_at timestamptz NOT NULL,
    last_run_id uuid
);
CREATE INDEX schedules_of_dialog ON schedules (dialog_id);
CREATE INDEX schedules_of_owner ON schedules (tenant, user_name);
CREATE INDEX due_schedules ON schedules (next_at);

-- What is left to do after a run's transaction: a webhook to send, or a lesson to draw.
CREATE TABLE outbox (
    id uuid PRIMARY KEY,
    dialog_id uuid NOT NULL REFERENCES dialogs ON DELETE CASCADE,
    recipient text NOT NULL,
    body json NOT NULL,
    tries integer NOT NULL DEFAULT 0,
    due_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX outbox_of_dialog ON outbox (dialog_id);
CREATE INDEX due_outbox ON outbox (recipient, due_at);
