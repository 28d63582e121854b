CREATE TABLE drafts (
    id TEXT NOT NULL, time TIMESTAMP NOT NULL, author TEXT, tenant TEXT NOT NULL, goal TEXT NOT NULL,
    planner TEXT NOT NULL, fallback BOOLEAN NOT NULL, cached BOOLEAN NOT NULL, model TEXT,
    catalog_version TEXT NOT NULL,
    plans INTEGER NOT NULL, uncovered TEXT[] NOT NULL, decline_reasons TEXT[] NOT NULL,
    milliseconds INTEGER NOT NULL, prompt_tokens BIGINT, answer_tokens BIGINT, body TEXT NOT NULL);
CREATE TABLE cache (key TEXT PRIMARY KEY, time TIMESTAMP NOT NULL, body TEXT NOT NULL);
