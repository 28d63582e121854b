CREATE TABLE ledger (
    seq BIGINT NOT NULL, time TIMESTAMP NOT NULL, kind TEXT NOT NULL, actor TEXT, subject TEXT NOT NULL, tenant TEXT,
    body TEXT NOT NULL, previous TEXT NOT NULL, hash TEXT NOT NULL);

-- `wording`, `request` and `behaviour` are short hashes, which group quickly: of the goal, of all that was asked, and of
-- the first plan.
CREATE TABLE drafts (
    id TEXT NOT NULL, time TIMESTAMP NOT NULL, author TEXT, tenant TEXT NOT NULL, goal TEXT NOT NULL,
    planner TEXT NOT NULL, answered_by TEXT NOT NULL, model TEXT, catalog_version TEXT NOT NULL,
    catalog TEXT NOT NULL, plans INTEGER NOT NULL, wording BIGINT NOT NULL, request BIGINT NOT NULL, behaviour BIGINT,
    uncovered STRUCT(instruction TEXT, topic TEXT)[] NOT NULL, decline_reasons TEXT[] NOT NULL,
    faults STRUCT(capability TEXT, code TEXT, message TEXT)[] NOT NULL,
    milliseconds INTEGER NOT NULL, model_calls INTEGER NOT NULL, prompt_tokens BIGINT, answer_tokens BIGINT,
    body TEXT NOT NULL);
-- A change to a row of `drafts` would have DuckDB write the bodies of all its neighbours again.
CREATE TABLE edited_drafts (id TEXT NOT NULL, edits INTEGER NOT NULL, body TEXT NOT NULL);
CREATE TABLE model_calls (
    draft TEXT NOT NULL, time TIMESTAMP NOT NULL, tenant TEXT NOT NULL, answered_by TEXT NOT NULL, model TEXT NOT NULL,
    catalog_version TEXT NOT NULL, purpose TEXT NOT NULL, milliseconds INTEGER NOT NULL,
    prompt_tokens BIGINT, answer_tokens BIGINT);
CREATE TABLE prices (model TEXT PRIMARY KEY, prompt DOUBLE NOT NULL, answer DOUBLE NOT NULL);
CREATE TABLE snapshots (fingerprint TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE cache (key TEXT PRIMARY KEY, time TIMESTAMP NOT NULL, body TEXT NOT NULL);

CREATE TABLE reviews (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, name TEXT NOT NULL, tenant TEXT NOT NULL, state TEXT NOT NULL,
    source TEXT NOT NULL, revisions INTEGER NOT NULL,
    submitted TIMESTAMP NOT NULL, answered TIMESTAMP, updated TIMESTAMP NOT NULL, body TEXT NOT NULL);
CREATE TABLE revisions (revision TEXT PRIMARY KEY, tenant TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE readings (seq BIGINT NOT NULL, review TEXT NOT NULL, person TEXT NOT NULL, revision TEXT NOT NULL);

CREATE TABLE flows (
    key TEXT, version INTEGER, tenant TEXT NOT NULL, time TIMESTAMP NOT NULL, live BOOLEAN NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (key, version));
CREATE TABLE turns (seq BIGINT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL);

-- One row for each draft that could be promoted. The three hashes are those of `Sketch`.
CREATE TABLE sketches (
    tenant TEXT NOT NULL, shape BIGINT NOT NULL, variant BIGINT NOT NULL, signature BIGINT NOT NULL,
    model_milliseconds INTEGER NOT NULL, tokens BIGINT, body TEXT NOT NULL);

-- The lists only narrow down which triggers are worth reading. `needs` has the keys that a matching request must have,
-- and `words` those of them that are plain words, which no typed slot can read.
CREATE TABLE triggers (
    key TEXT NOT NULL, version INTEGER NOT NULL, name TEXT NOT NULL, needs TEXT[] NOT NULL, words TEXT[] NOT NULL,
    signature BIGINT NOT NULL, body TEXT NOT NULL);

-- One row a change. `parent` is the row that undoing it returns to. No fingerprint means the samples.
CREATE TABLE catalogs (
    seq INTEGER PRIMARY KEY, parent INTEGER NOT NULL, time TIMESTAMP NOT NULL, actor TEXT, summary TEXT NOT NULL,
    version TEXT NOT NULL, capabilities INTEGER NOT NULL, fingerprint TEXT, requests TEXT NOT NULL,
    sources TEXT[] NOT NULL);
-- Packed capabilities and sources by their hash, so that a change stores only what it changed.
CREATE TABLE catalog_texts (hash TEXT NOT NULL, body TEXT NOT NULL);

CREATE TABLE policies (seq INTEGER PRIMARY KEY, body TEXT NOT NULL);

-- `holder` is a flow's folded name, or the id of a draft whose plan has none yet.
CREATE TABLE cases (
    holder TEXT NOT NULL, tenant TEXT NOT NULL, name TEXT NOT NULL, time TIMESTAMP NOT NULL, body TEXT NOT NULL);
