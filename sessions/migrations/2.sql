ALTER TABLE runs ADD COLUMN needs TEXT NOT NULL DEFAULT '';
UPDATE runs SET needs = 'budget' WHERE reason LIKE '%is reached. Raise it to go on.';
UPDATE runs SET needs = 'batch' WHERE reason LIKE '%or resubmit it (--resubmit).';

CREATE TABLE reserves (
    task TEXT NOT NULL,
    spec TEXT NOT NULL,
    held REAL NOT NULL,
    stretch REAL NOT NULL,
    PRIMARY KEY (task, spec)
);
