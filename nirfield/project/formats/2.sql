-- A check gets a result for each target, its circumstances, and a person's word on what the sample was.

-- `instrument_check` is the last one of its instrument, and `override` why the operator went on despite it.
-- `first_portion` is the inconclusive check that this one was judged together with.
CREATE TABLE checks (
    id INTEGER PRIMARY KEY,
    sample INTEGER NOT NULL REFERENCES samples,
    claim TEXT,
    first_portion INTEGER REFERENCES checks,
    model_name TEXT NOT NULL,
    model_checksum TEXT NOT NULL,
    alarm TEXT NOT NULL DEFAULT '',
    place TEXT NOT NULL DEFAULT '',
    lot TEXT NOT NULL DEFAULT '',
    comment TEXT NOT NULL DEFAULT '',
    instrument TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    instrument_check INTEGER REFERENCES journal,
    override TEXT NOT NULL DEFAULT '',
    operator TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX checks_by_sample ON checks (sample);
CREATE INDEX checks_by_first_portion ON checks (first_portion);
INSERT INTO checks (id, sample, claim, model_name, model_checksum, instrument, simulated, instrument_check, operator, time)
SELECT id, sample, claim, model_name, model_checksum, instrument, simulated, (
    SELECT max(id) FROM journal
    WHERE kind = 'instrument check' AND instrument = results.instrument AND julianday(time) <= julianday(results.time)
), operator, time
FROM results;

CREATE TABLE check_scans (
    "check" INTEGER NOT NULL REFERENCES checks,
    scan INTEGER NOT NULL REFERENCES scans,
    PRIMARY KEY ("check", scan)
) WITHOUT ROWID;
CREATE INDEX checks_by_scan ON check_scans (scan);
INSERT INTO check_scans SELECT result, scan FROM result_scans;
DROP TABLE result_scans;

-- `answer` is the object that `--json` prints.
ALTER TABLE results RENAME TO old_results;
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    "check" INTEGER NOT NULL REFERENCES checks,
    answer TEXT NOT NULL
);
CREATE INDEX results_by_check ON results ("check");
INSERT INTO results SELECT id, id, json_set(answer, '$.target', target) FROM old_results;
DROP TABLE old_results;

-- The class that a person says a checked sample is. An empty label withdraws it. `check` is a first portion.
CREATE TABLE confirmations (
    id INTEGER PRIMARY KEY,
    "check" INTEGER NOT NULL REFERENCES checks,
    target TEXT NOT NULL,
    label TEXT NOT NULL,
    reason TEXT NOT NULL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX confirmations_by_check ON confirmations ("check", target);
CREATE VIEW current_confirmations AS
SELECT * FROM confirmations AS this
WHERE label != '' AND id = (SELECT max(id) FROM confirmations WHERE "check" = this."check" AND target = this.target);
