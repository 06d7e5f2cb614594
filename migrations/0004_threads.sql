-- The names that AG-UI and A2A clients give to their dialogs. A name means nothing to other users.
CREATE TABLE threads (
    tenant text NOT NULL,
    user_name text NOT NULL,
    agent text NOT NULL,
    name text NOT NULL,
    -- Deferred: the name is claimed first, and only the winner makes the dialog.
    dialog_id uuid NOT NULL UNIQUE REFERENCES dialogs ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (tenant, user_name, agent, name)
);
