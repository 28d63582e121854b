-- One row a change. `parent` is the row that undoing it returns to. No fingerprint means the samples.
CREATE TABLE catalogs (
    seq INTEGER PRIMARY KEY, parent INTEGER NOT NULL, time TIMESTAMP NOT NULL, actor TEXT, summary TEXT NOT NULL,
    version TEXT NOT NULL, capabilities INTEGER NOT NULL, fingerprint TEXT, requests TEXT NOT NULL,
    sources TEXT[] NOT NULL);
-- Packed capabilities and sources by their hash, so that a change stores only what it changed.
CREATE TABLE catalog_texts (hash TEXT NOT NULL, body TEXT NOT NULL);
