-- A run file. Every id counts from 0, and NULL means "not known".
CREATE TABLE run (
	id INTEGER, source TEXT, started TEXT, wall_ns INTEGER, ended_how TEXT, ended_code INTEGER,
	mode TEXT, passes INTEGER);
-- list is 'command', 'request', 'metrics' or 'ranges'.
CREATE TABLE lists (list TEXT NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL);
-- owner is 'tag', 'setting', or 'device' with the device's id.
CREATE TABLE pairs (owner TEXT NOT NULL, device INTEGER, key TEXT NOT NULL, value TEXT);
CREATE TABLE devices (
	id INTEGER PRIMARY KEY, number INTEGER, key TEXT, vendor TEXT, name TEXT, arch TEXT);
CREATE TABLE sources (id INTEGER PRIMARY KEY, device INTEGER NOT NULL, backend TEXT, chip TEXT);
CREATE TABLE processes (
	id INTEGER PRIMARY KEY, pid INTEGER, rank INTEGER, attempt INTEGER, name TEXT, host TEXT);
CREATE TABLE kernels (
	id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, kind TEXT NOT NULL, source INTEGER NOT NULL,
	work_x INTEGER, work_y INTEGER, work_z INTEGER,
	group_x INTEGER, group_y INTEGER, group_z INTEGER,
	registers INTEGER, shared_bytes INTEGER, scratch_bytes INTEGER);
CREATE TABLE counters (
	id INTEGER PRIMARY KEY, source INTEGER NOT NULL, name TEXT NOT NULL, unit TEXT,
	dimensions TEXT, ratio INTEGER NOT NULL);
-- flags: 1 serialised, 2 inside a graph, 4 from a later run of the program.
-- An imported run adds a column `packed`, which stands in for the table of readings.
CREATE TABLE launches (
	id INTEGER PRIMARY KEY, kernel INTEGER NOT NULL, process INTEGER NOT NULL, sequence INTEGER,
	queue INTEGER, start_ns INTEGER, duration_ns INTEGER, range INTEGER, flags INTEGER NOT NULL,
	counted INTEGER NOT NULL);
-- value is the sum over the instances, as text if it is above 2^63. instances, where there are
-- several, holds each as a little-endian double.
CREATE TABLE readings (
	launch INTEGER NOT NULL, pass INTEGER NOT NULL, counter INTEGER NOT NULL, value NOT NULL,
	instances BLOB, PRIMARY KEY (launch, pass, counter)) WITHOUT ROWID;
CREATE TABLE caveats (
	source INTEGER NOT NULL, kernel INTEGER, name TEXT, state TEXT NOT NULL, why TEXT NOT NULL);
CREATE TABLE notices (level TEXT NOT NULL, code TEXT NOT NULL, text TEXT NOT NULL);
-- How far the spools had been read at the last commit, for the recovery of a killed run.
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
