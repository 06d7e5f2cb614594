-- What a user signed in with, kept only while a tool is set to act with the user's own credential.
CREATE TABLE surfaced.sign_ins (
    id uuid PRIMARY KEY,
    tenant text NOT NULL,
    user_name text NOT NULL,
    -- A browser's tokens go when it signs out.
    session bytea REFERENCES surfaced.sessions ON DELETE CASCADE,
    -- Encrypted with SURFACED_SECRET_KEY, and bound to the id and the owner.
    sealed bytea NOT NULL,
    -- Until then, one worker is asking the provider for new tokens.
    renewing_until timestamptz NOT NULL DEFAULT '-infinity',
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX sign_ins_by_session ON surfaced.sign_ins (session);
CREATE INDEX sign_ins_by_expiry ON surfaced.sign_ins (expires_at);

-- The sign-in of the latest approval, which replaces the one in the run's request.
ALTER TABLE surfaced.runs ADD approver_sign_in uuid;
