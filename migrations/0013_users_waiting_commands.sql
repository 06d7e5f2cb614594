-- A user's own waiting command has its dialog as its sender.
ALTER TABLE surfaced.waiting_commands
    -- The number of its `command.pending`. Null unless the user sent it.
    ADD seq bigint,
    -- Whether it may join the run that is under way.
    ADD steers boolean NOT NULL DEFAULT false,
    ADD sign_in uuid,
    -- The JSON of the command with what the user typed, if `command` lacks that. A click's values
    -- may hold a password, so no export or snapshot reads this, and it goes with the row.
    ADD whole_command bytea,
    ADD created_at timestamptz NOT NULL DEFAULT now();

-- Users' waiting commands that never became runs of their own.
CREATE TABLE surfaced.ended_commands (
    run_id uuid PRIMARY KEY,
    dialog_id uuid NOT NULL REFERENCES surfaced.dialogs ON DELETE CASCADE,
    -- The number of its `command.merged` or `command.withdrawn`.
    seq bigint NOT NULL,
    command json NOT NULL,
    merged_into uuid,
    withdrawal json,
    -- Set while its text is offered back to the user: a UUIDv7 from when it was withdrawn. A run with
    -- a later id is the user's next command, which so ends the offer without writing here.
    offered_since uuid,
    created_at timestamptz NOT NULL,
    ended_at timestamptz NOT NULL DEFAULT now(),
    CHECK ((merged_into IS NULL) <> (withdrawal IS NULL))
);
CREATE INDEX ended_commands_of_dialog ON surfaced.ended_commands (dialog_id, seq);
CREATE INDEX offered_commands ON surfaced.ended_commands (dialog_id, seq)
    WHERE offered_since IS NOT NULL;

-- When the user sent the latest command that has reached the history, or else when the dialog began.
-- One that has waited gets there later than it was sent.
ALTER TABLE surfaced.dialogs ADD commanded_at timestamptz NOT NULL DEFAULT now();
