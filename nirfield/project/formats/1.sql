-- Arrays are little-endian float64. Times are ISO 8601 with their zone. Of several rows about one
-- thing, the last is in force.

-- `label` and `search` repeat what `facts` says, so that a search reads one narrow table.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL DEFAULT '',
    search TEXT NOT NULL
);

-- Labels, lab values and whatever else is known of a sample. An empty value withdraws one.
CREATE TABLE facts (
    id INTEGER PRIMARY KEY,
    sample INTEGER NOT NULL REFERENCES samples,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    reason TEXT NOT NULL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX facts_by_sample ON facts (sample, name);
CREATE VIEW current_facts AS
SELECT * FROM facts AS fact
WHERE value != '' AND id = (SELECT max(id) FROM facts WHERE sample = fact.sample AND name = fact.name);

CREATE TABLE sample_list (
    id INTEGER PRIMARY KEY,
    sample INTEGER NOT NULL UNIQUE REFERENCES samples
);

CREATE TABLE axes (
    id INTEGER PRIMARY KEY,
    points BLOB NOT NULL,
    unit TEXT,
    quantity TEXT
);

CREATE TABLE reference_scans (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    model TEXT NOT NULL,
    serial TEXT NOT NULL,
    firmware TEXT NOT NULL,
    configuration TEXT NOT NULL,
    mode TEXT NOT NULL,
    temperature_c REAL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL,
    settings TEXT NOT NULL,
    counts BLOB NOT NULL,
    dark_counts BLOB,
    raw BLOB NOT NULL
);
CREATE INDEX references_by_setup ON reference_scans (serial, model, configuration, mode, kind);

-- `ceiling` is the absorbance above which a point is masked. `cells` holds, as JSON, the columns of an
-- imported row that describe the scan and not its sample.
CREATE TABLE scans (
    id INTEGER PRIMARY KEY,
    sample INTEGER NOT NULL REFERENCES samples,
    purpose TEXT NOT NULL CHECK (purpose IN ('study', 'check', 'control')),
    mode TEXT NOT NULL,
    replicate INTEGER NOT NULL,
    axis INTEGER NOT NULL REFERENCES axes,
    ceiling REAL,
    instrument TEXT NOT NULL,
    firmware TEXT NOT NULL DEFAULT '',
    configuration TEXT NOT NULL,
    reference_kind TEXT NOT NULL,
    reference INTEGER REFERENCES reference_scans,
    simulated INTEGER NOT NULL,
    warmed_up INTEGER,
    temperature_c REAL,
    humidity_percent REAL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL,
    source TEXT NOT NULL DEFAULT '',
    cells TEXT NOT NULL DEFAULT '{}',
    digest BLOB NOT NULL
);
CREATE INDEX scans_by_sample ON scans (sample, mode);
CREATE INDEX scans_by_setup ON scans (instrument, configuration, mode, purpose);
CREATE INDEX scans_by_digest ON scans (digest);

CREATE TABLE readings (
    scan INTEGER PRIMARY KEY REFERENCES scans,
    spectrum BLOB NOT NULL,
    settings TEXT NOT NULL DEFAULT '{}',
    counts BLOB,
    raw BLOB NOT NULL DEFAULT x''
);

-- A scan rejected by a check, excluded by a person, or taken back in.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY,
    scan INTEGER NOT NULL REFERENCES scans,
    excluded INTEGER NOT NULL,
    reason TEXT NOT NULL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX rulings_by_scan ON rulings (scan);
CREATE VIEW ruled_scans AS
SELECT scans.*, (
    SELECT CASE WHEN excluded THEN reason END FROM rulings WHERE scan = scans.id ORDER BY id DESC LIMIT 1
) AS exclusion
FROM scans;
CREATE VIEW accepted_scans AS SELECT * FROM ruled_scans WHERE exclusion IS NULL;

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    sample INTEGER NOT NULL REFERENCES samples,
    claim TEXT,
    answer TEXT NOT NULL,
    target TEXT NOT NULL,
    model_name TEXT NOT NULL,
    model_checksum TEXT NOT NULL,
    instrument TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX results_by_sample ON results (sample);

CREATE TABLE result_scans (
    result INTEGER NOT NULL REFERENCES results,
    scan INTEGER NOT NULL REFERENCES scans,
    PRIMARY KEY (result, scan)
) WITHOUT ROWID;
CREATE INDEX results_by_scan ON result_scans (scan);

-- Warm-ups, plans and instrument checks, with their details as JSON.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    instrument TEXT NOT NULL,
    details TEXT NOT NULL,
    operator TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX journal_by_kind ON journal (kind);
