-- Every stored result, of whatever kind. See sessions/results.py.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,     -- from sessions/keys.py; a result that follows from several has them all, with spaces
    name TEXT NOT NULL,    -- tells apart the results of one kind and key
    made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    payload TEXT NOT NULL, -- JSON
    arrays BLOB,           -- an .npz archive
    UNIQUE (kind, key, name)
);

-- The SHA-256 of each result's payload as it was saved. It shows a later edit of what cannot be recomputed.
CREATE TABLE seals (
    result INTEGER PRIMARY KEY, -- no foreign key, since the seal must outlast a result that is deleted by hand
    label TEXT NOT NULL,
    sha256 TEXT NOT NULL
);
