-- What `trace` adds to a run file. Times are on the launches' clock.
CREATE TABLE IF NOT EXISTS trace_names (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS trace_threads (
	thread INTEGER NOT NULL, pid INTEGER NOT NULL, name TEXT, PRIMARY KEY (pid, thread)) WITHOUT ROWID;
-- kind: 0 call, 1 call that waits, 2 copy, 3 nested range, 4 free range, 5 mark. A copy has a
-- source and a queue, the others a thread. link is the same, within a process, for a call and for
-- the copies and launches that it made.
CREATE TABLE IF NOT EXISTS trace_spans (
	kind INTEGER NOT NULL, name INTEGER NOT NULL, process INTEGER NOT NULL, thread INTEGER,
	source INTEGER, queue INTEGER, start_ns INTEGER NOT NULL, duration_ns INTEGER NOT NULL,
	bytes INTEGER, link INTEGER);
CREATE INDEX IF NOT EXISTS trace_calls ON trace_spans (process, link) WHERE kind < 2 AND link IS NOT NULL;
CREATE TABLE IF NOT EXISTS trace_links (
	process INTEGER NOT NULL, sequence INTEGER NOT NULL, kernel INTEGER NOT NULL,
	link INTEGER NOT NULL, PRIMARY KEY (process, sequence, kernel)) WITHOUT ROWID;
-- The CPU's call stacks, as a tree. A frame's caller has a lower id. function and module are names.
CREATE TABLE IF NOT EXISTS trace_frames (
	id INTEGER PRIMARY KEY, caller INTEGER, function INTEGER NOT NULL, module INTEGER NOT NULL);
-- A sample stands for the duration_ns around the moment at which it was taken.
CREATE TABLE IF NOT EXISTS trace_stacks (
	pid INTEGER NOT NULL, thread INTEGER NOT NULL, start_ns INTEGER NOT NULL,
	duration_ns INTEGER NOT NULL, frame INTEGER NOT NULL, asleep INTEGER NOT NULL);
-- Empty but for a long timeline: all of the above with the launches, by start. A span is the 16
-- numbers that timeline_reader.c lists, each as a zigzag LEB128 of its difference from the last span's.
CREATE TABLE IF NOT EXISTS trace_digest (id INTEGER PRIMARY KEY, spans BLOB);
