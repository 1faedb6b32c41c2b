-- Each table with `partition` and `offset` holds rows from one topic, and loses them when Kafka does.
CREATE TABLE IF NOT EXISTS positions (
    topic TEXT, partition INT, next INT, last INT, fingerprint INT, PRIMARY KEY (topic, partition)
);

CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT, result_id TEXT, consumer TEXT, at INT, partition INT, offset INT,
    call_id TEXT, tool TEXT, execution TEXT, scan TEXT, reasons TEXT, categories TEXT,
    UNIQUE (result_id, consumer, at)
);
CREATE INDEX IF NOT EXISTS entries_by_time ON entries (at);
CREATE INDEX IF NOT EXISTS entries_by_position ON entries (partition, offset);

-- Apart from `entries`, since a review's receipt may be read before the record that it is about.
CREATE TABLE IF NOT EXISTS reviews (
    partition INT, offset INT, decision_id TEXT, result_id TEXT, consumer TEXT, withheld_at INT, state TEXT,
    PRIMARY KEY (partition, offset)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS reviews_by_entry ON reviews (withheld_at, result_id, consumer, state);
CREATE INDEX IF NOT EXISTS reviews_by_decision ON reviews (decision_id);

CREATE VIEW IF NOT EXISTS items AS
SELECT *, coalesce((
    SELECT state FROM reviews
    WHERE (withheld_at, result_id, consumer) = (at, entries.result_id, entries.consumer) AND state IS NOT NULL
), 'open') AS state FROM entries;

-- `call` is the call's id, else the result's. `spared` was delivered, and would be withheld under `enforce`.
CREATE TABLE IF NOT EXISTS receipts (
    partition INT, offset INT, call TEXT, at INT, spared INT, PRIMARY KEY (partition, offset)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS receipts_by_call ON receipts (call);
CREATE INDEX IF NOT EXISTS receipts_spared ON receipts (at) WHERE spared;

CREATE TABLE IF NOT EXISTS counts (
    minute INT, outcome TEXT, would_be TEXT, mode TEXT, tool TEXT, reasons TEXT, count INT, latest INT,
    PRIMARY KEY (minute, outcome, would_be, mode, tool, reasons)
) WITHOUT ROWID;

-- The entry that `quarantine show` last printed for each result and consumer.
CREATE TABLE IF NOT EXISTS shown (result_id TEXT, consumer TEXT, at INT, PRIMARY KEY (result_id, consumer));
