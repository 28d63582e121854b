-- The lists only narrow down which triggers are worth reading. `needs` has the keys that a matching request must have,
-- and `words` those of them that are plain words, which no typed slot can read.
CREATE TABLE triggers (
    key TEXT NOT NULL, version INTEGER NOT NULL, name TEXT NOT NULL, needs TEXT[] NOT NULL, words TEXT[] NOT NULL,
    signature BIGINT NOT NULL, body TEXT NOT NULL);
