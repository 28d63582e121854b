CREATE TABLE ledger (
    seq BIGINT NOT NULL, time TIMESTAMP NOT NULL, kind TEXT NOT NULL, actor TEXT, subject TEXT NOT NULL, tenant TEXT,
    body TEXT NOT NULL, previous TEXT NOT NULL, hash TEXT NOT NULL);
