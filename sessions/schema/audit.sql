-- A dataset's source, fingerprint and chosen fields, as JSON. Its rows are not kept.
CREATE TABLE datasets (
    position INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL
);

-- Every state of the word lists. Undo moves to the parent and deletes nothing.
CREATE TABLE lexicon_versions (
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES lexicon_versions,
    made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    change TEXT NOT NULL,
    lexicon TEXT NOT NULL
);

-- The float32 vector of each word in the lists.
CREATE TABLE word_vectors (
    encoder TEXT NOT NULL,
    revision TEXT NOT NULL,
    word TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (encoder, revision, word)
);
