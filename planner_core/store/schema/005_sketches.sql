-- One row for each draft that could be promoted. The three hashes are those of `Sketch`.
CREATE TABLE sketches (
    tenant TEXT NOT NULL, shape BIGINT NOT NULL, variant BIGINT NOT NULL, signature BIGINT NOT NULL,
    model_milliseconds INTEGER NOT NULL, tokens BIGINT, body TEXT NOT NULL);
