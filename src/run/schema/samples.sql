-- What a run file has besides, when it was sampled.
-- A counter's value for one launch of a kernel, or with no kernel for all launches together. The
-- truth is within `margin`, and launches differ by about `spread`. It rests on `seen` of
-- `launches` launches, which took `ns` in all. They are those of one `class` of times
-- (base/shared/time_class.h), or with none all. `exact` is 1 where each had its samples to itself.
-- A merged run has a row from each part.
CREATE TABLE IF NOT EXISTS estimates (
	kernel INTEGER, counter INTEGER NOT NULL, value REAL NOT NULL, margin REAL NOT NULL,
	spread REAL NOT NULL, seen REAL NOT NULL, launches REAL NOT NULL, ns REAL NOT NULL,
	class INTEGER, exact INTEGER);
-- What a counter counted on the whole device between two times, or for a ratio its mean. The
-- counters that were read together are in rows that follow each other.
CREATE TABLE IF NOT EXISTS samples (
	counter INTEGER NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL,
	value REAL NOT NULL);
