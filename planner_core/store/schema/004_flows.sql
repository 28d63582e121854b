CREATE TABLE flows (
    key TEXT, version INTEGER, tenant TEXT NOT NULL, time TIMESTAMP NOT NULL, live BOOLEAN NOT NULL,
    body TEXT NOT NULL, PRIMARY KEY (key, version));
