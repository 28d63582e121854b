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
