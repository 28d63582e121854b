-- `holder` is a flow's folded name, or the id of a draft whose plan has none yet.
CREATE TABLE cases (
    holder TEXT NOT NULL, tenant TEXT NOT NULL, name TEXT NOT NULL, time TIMESTAMP NOT NULL, body TEXT NOT NULL);
