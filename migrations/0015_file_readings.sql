-- The text or the rows that a parser has found in a file. Deleting rows loses nothing, as long as
-- all of one file's go together.
CREATE TABLE surfaced.file_readings (
    dialog_id uuid NOT NULL,
    name text NOT NULL,
    form text NOT NULL,
    -- Part 0 says what the others hold.
    part integer NOT NULL,
    -- Of the file that was read.
    digest bytea NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (dialog_id, name, form, part),
    FOREIGN KEY (dialog_id, name) REFERENCES surfaced.files ON DELETE CASCADE
);
