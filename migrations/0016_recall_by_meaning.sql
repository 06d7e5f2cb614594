-- Of an episode or a lesson: the memories that its run was shown or stored, and so may have repeated.
ALTER TABLE surfaced.memories RENAME facts TO shown;

-- Facts and lessons get a second mark of their owner's.
UPDATE surfaced.memories SET words = words || array_to_tsvector(ARRAY(
    SELECT lexeme || 'f' FROM unnest(words) WHERE starts_with(lexeme, '_')))
WHERE kind <> 'episode';

-- Release 0.1.0 did not split text that has no spaces. A worker splits these again as it starts.
ALTER TABLE surfaced.memories ADD has_stale_words boolean NOT NULL DEFAULT false;
UPDATE surfaced.memories SET has_stale_words = true
WHERE encode(convert_to(text::text, 'UTF8'), 'escape') ~ '\\(34[3-7]|35[0-7]|360)';
CREATE INDEX memories_with_stale_words ON surfaced.memories (id) WHERE has_stale_words;
CREATE INDEX memories_of_kind ON surfaced.memories (tenant, user_name, kind, id);
DROP INDEX surfaced.facts_of_owner;

-- A fact is hidden while a newer version of it exists. Each version is listed against all its older
-- ones, so whichever of them are deleted, the newest that is left is the one that shows.
CREATE TABLE surfaced.superseded_facts (
    old_id uuid NOT NULL REFERENCES surfaced.memories ON DELETE CASCADE,
    new_id uuid NOT NULL REFERENCES surfaced.memories ON DELETE CASCADE,
    PRIMARY KEY (old_id, new_id)
);
CREATE INDEX superseded_by_fact ON surfaced.superseded_facts (new_id);

-- Runs that were under way when a fact was forgotten. They may have read it, so they store nothing.
CREATE TABLE surfaced.runs_barred_from_memory (
    run_id uuid PRIMARY KEY REFERENCES surfaced.runs ON DELETE CASCADE
);

-- Workers store these again as they start, with each one's file and page.
DELETE FROM surfaced.knowledge;
ALTER TABLE surfaced.knowledge ADD id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid();

-- The one model that texts are embedded with. Its workers renew `held_until`, and another model
-- takes over only once they are gone. Each change of model begins a new generation.
CREATE TABLE surfaced.embedding_model (
    name text PRIMARY KEY,
    generation integer NOT NULL,
    held_until timestamptz NOT NULL
);
INSERT INTO surfaced.embedding_model VALUES ('', 0, '-infinity');

-- A row is made before its text is embedded, and is only updated afterwards. So a text that is
-- deleted while the model is at work leaves no vector.
CREATE TABLE surfaced.embeddings (
    -- That of its memory or passage, if it has one.
    id uuid PRIMARY KEY,
    -- The texts that are searched together.
    scope bigint NOT NULL,
    memory_id uuid REFERENCES surfaced.memories ON DELETE CASCADE,
    passage_id uuid REFERENCES surfaced.knowledge (id) ON DELETE CASCADE,
    dialog_id uuid,
    message_seq bigint,
    generation integer NOT NULL DEFAULT 0,
    -- Until then, a worker has taken it or the model has refused it.
    due_at timestamptz NOT NULL DEFAULT now(),
    -- shared/src/features/memory/vector.rs explains these two.
    sketch bit(1024),
    vector bytea,
    FOREIGN KEY (dialog_id, message_seq) REFERENCES surfaced.messages (dialog_id, seq) ON DELETE CASCADE
);
CREATE INDEX embeddings_of_memory ON surfaced.embeddings (memory_id) WHERE memory_id IS NOT NULL;
CREATE INDEX embeddings_of_passage ON surfaced.embeddings (passage_id) WHERE passage_id IS NOT NULL;
CREATE UNIQUE INDEX embeddings_of_message ON surfaced.embeddings (dialog_id, message_seq)
    WHERE dialog_id IS NOT NULL;
CREATE INDEX embeddings_due ON surfaced.embeddings (generation, due_at);
-- It holds all that `nearest` reads, in a few pages.
CREATE INDEX sketches_of_scope ON surfaced.embeddings (scope, generation) INCLUDE (id, sketch)
    WHERE sketch IS NOT NULL;

-- Episodes have a scope of their own, so that many alike cannot crowd out a fact.
CREATE FUNCTION surfaced.memory_scope(tenant text, user_name text, of_episodes boolean) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN hashtextextended(tenant || '/' || user_name, of_episodes::integer);
CREATE FUNCTION surfaced.knowledge_scope(agent text) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN hashtextextended(agent, 2);
CREATE FUNCTION surfaced.dialog_scope(id uuid) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN uuid_hash_extended(id, 3);

CREATE FUNCTION surfaced.queue_embedding() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'memories' THEN
        INSERT INTO surfaced.embeddings (id, memory_id, scope)
        VALUES (NEW.id, NEW.id, surfaced.memory_scope(NEW.tenant, NEW.user_name, NEW.kind = 'episode'));
    ELSE
        INSERT INTO surfaced.embeddings (id, passage_id, scope)
        VALUES (NEW.id, NEW.id, surfaced.knowledge_scope(NEW.agent));
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER queue_embedding AFTER INSERT ON surfaced.memories
FOR EACH ROW EXECUTE FUNCTION surfaced.queue_embedding();
CREATE TRIGGER queue_embedding AFTER INSERT ON surfaced.knowledge
FOR EACH ROW EXECUTE FUNCTION surfaced.queue_embedding();
INSERT INTO surfaced.embeddings (id, memory_id, scope)
SELECT id, id, surfaced.memory_scope(tenant, user_name, kind = 'episode') FROM surfaced.memories;

CREATE FUNCTION surfaced.generation_of(model text) RETURNS integer
LANGUAGE sql STABLE RETURN (SELECT generation FROM surfaced.embedding_model WHERE name = model);

CREATE FUNCTION surfaced.to_sketch(bytes bytea) RETURNS bit
LANGUAGE sql IMMUTABLE RETURN ('x' || encode(bytes, 'hex'))::bit(1024);

-- The embeddings by this model, in this scope, whose sketches differ least from the one sought.
-- pgvector counts the differing bits faster. Its graph index is not used, since it misses a text
-- among many that are alike.
CREATE FUNCTION surfaced.nearest(within bigint, model text, sketch_bytes bytea, most integer)
RETURNS SETOF uuid LANGUAGE plpgsql ROWS 100 AS $$
DECLARE
    sought bit(1024) := surfaced.to_sketch(sketch_bytes);
    wanted integer := surfaced.generation_of(model);
    pgvector regnamespace;
BEGIN
    IF wanted IS NULL THEN
        RETURN;
    END IF;
    SELECT extnamespace INTO pgvector FROM pg_extension WHERE extname = 'vector'
      AND extversion !~ '^0\.[0-7]\.' AND has_schema_privilege(extnamespace, 'USAGE');
    IF pgvector IS NULL THEN
        RETURN QUERY SELECT id FROM surfaced.embeddings
            WHERE scope = within AND generation = wanted AND sketch IS NOT NULL
            ORDER BY bit_count(sketch # sought), id DESC LIMIT most;
    ELSE
        RETURN QUERY EXECUTE format('SELECT id FROM surfaced.embeddings
            WHERE scope = $1 AND generation = $2 AND sketch IS NOT NULL
            ORDER BY sketch OPERATOR(%s.<~>) $3, id DESC LIMIT $4', pgvector)
            USING within, wanted, sought, most;
    END IF;
END $$;

-- Age takes a memory's weight down to a quarter.
CREATE FUNCTION surfaced.memory_weight(importance float8, created_at timestamptz, half_life_days float8)
RETURNS float8 LANGUAGE sql STABLE
RETURN (0.5 + importance) * (0.25 + 0.75 * power(0.5::float8,
    least(date_part('epoch', now() - created_at) / 86400 / half_life_days, 64)));
