-- A run file, in format 2. Every id counts from 0, and NULL means "not known".
CREATE TABLE run (
	id INTEGER, source TEXT, started TEXT, wall_ns INTEGER, ended_how TEXT, ended_code INTEGER,
	mode TEXT, passes INTEGER);
-- list is 'command', 'request', 'metrics' or 'ranges'.
CREATE TABLE lists (
	list TEXT NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL,
	PRIMARY KEY (list, position)) WITHOUT ROWID;
-- owner is 'tag', 'setting', 'device' with the device's id, or 'source' with the source's.
CREATE TABLE pairs (
	owner TEXT NOT NULL, device INTEGER, key TEXT NOT NULL, value TEXT, source INTEGER);
CREATE TABLE devices (
	id INTEGER PRIMARY KEY, number INTEGER, key TEXT, vendor TEXT, name TEXT, arch TEXT);
CREATE TABLE sources (id INTEGER PRIMARY KEY, device INTEGER NOT NULL, backend TEXT, chip TEXT);
CREATE TABLE processes (
	id INTEGER PRIMARY KEY, pid INTEGER, rank INTEGER, attempt INTEGER, name TEXT, host TEXT);
CREATE TABLE kernels (
	id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, kind TEXT NOT NULL, source INTEGER NOT NULL,
	work_x INTEGER, work_y INTEGER, work_z INTEGER,
	group_x INTEGER, group_y INTEGER, group_z INTEGER,
	registers INTEGER, shared_bytes INTEGER, scratch_bytes INTEGER, code TEXT,
	vector_registers INTEGER, accumulator_registers INTEGER, scalar_registers INTEGER);
-- A tree of frames, in which a parent has a lower id. Only a frame that a launch names has the last
-- four. model is the class of PyTorch's outermost module, whose own module is ''.
CREATE TABLE callers (
	id INTEGER PRIMARY KEY, parent INTEGER, function TEXT, file TEXT, line INTEGER,
	op TEXT, model TEXT, module TEXT, phase TEXT);
-- How often a process entered a range.
CREATE TABLE entries (
	process INTEGER NOT NULL, range INTEGER NOT NULL, count INTEGER NOT NULL,
	PRIMARY KEY (process, range)) WITHOUT ROWID;
CREATE TABLE counters (
	id INTEGER PRIMARY KEY, source INTEGER NOT NULL, name TEXT NOT NULL, unit TEXT,
	dimensions TEXT, ratio INTEGER NOT NULL);
-- flags: 1 serialised, 2 inside a graph, 4 from a later run of the program, 8 left untimed.
-- readings is NULL unless the launch was counted. Each reading in it is, with numbers as LEB128 and
-- doubles little-endian:
--   the counter's id
--   4 * pass, + 1 if the value is a whole number, + 2 if instances follow
--   the value, which is the sum over the instances: a number if it is whole, else a double
--   with instances, their number and a double for each
CREATE TABLE launches (
	id INTEGER PRIMARY KEY, kernel INTEGER NOT NULL, process INTEGER NOT NULL, sequence INTEGER,
	queue INTEGER, start_ns INTEGER, duration_ns INTEGER, range INTEGER, flags INTEGER NOT NULL,
	readings BLOB, caller INTEGER);
-- One launch of each kind, and how many more share its kernel, process, range, caller, flags and
-- duration. It is empty for a short run, and counts only in a file that has no marks.
CREATE TABLE digest (launch INTEGER PRIMARY KEY, copies INTEGER NOT NULL);
-- kernel and name are NULL where it holds for all.
CREATE TABLE caveats (
	source INTEGER NOT NULL, kernel INTEGER, name TEXT, state TEXT NOT NULL, why TEXT NOT NULL);
CREATE TABLE notices (level TEXT NOT NULL, code TEXT NOT NULL, text TEXT NOT NULL);
-- Empty once the run is finished. Until then, what a recovery needs in order to go on.
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
