-- The ledger. kind is 'run', 'note' or 'calibration', and text is a run's command or a note's text.
-- A run has its row before its program starts. Until it ends, outcome and file are NULL, and host,
-- pid and work_folder say where it is being recorded. A note's file is its copy. A run's file is
-- under runs/, or has an absolute path if there was no room for it.
CREATE TABLE entries (
	id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, time TEXT NOT NULL,
	text TEXT NOT NULL, outcome TEXT, status INTEGER, launches INTEGER, file TEXT,
	host TEXT, pid INTEGER, work_folder TEXT,
	-- Runs. signature is NULL unless something went wrong, and equal for like failures.
	-- general is 1 when the known kernel failed in the same way.
	ending TEXT, bytes INTEGER, machine TEXT, recipe TEXT, signature TEXT, general INTEGER,
	suspect INTEGER, trouble TEXT,
	-- Notes. failure_only is 1 for a verdict on a run that gave no values.
	run INTEGER, verdict TEXT, saw TEXT, could_not_see TEXT, supersedes INTEGER,
	failure_only INTEGER);
CREATE INDEX by_recipe ON entries (recipe) WHERE recipe IS NOT NULL;
CREATE INDEX by_signature ON entries (signature) WHERE signature IS NOT NULL;
CREATE INDEX by_run ON entries (run) WHERE run IS NOT NULL;
CREATE INDEX by_superseded ON entries (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX by_kind ON entries (kind);
-- kind is 'tag', 'device' (number and description), 'notice' (code and text) or 'metric'
-- (the names, one a line).
CREATE TABLE labels (
	entry INTEGER NOT NULL, position INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
	value TEXT, PRIMARY KEY (entry, position)) WITHOUT ROWID;
-- All the text of an entry, under its id. Trigrams let any part of a word be found.
CREATE VIRTUAL TABLE words USING fts5 (body, tokenize = trigram);
-- What calibrations found. name is a metric or counter with its verdict, or a peak with its value.
CREATE TABLE findings (
	fingerprint TEXT NOT NULL, entry INTEGER NOT NULL, name TEXT NOT NULL, mode TEXT NOT NULL,
	verdict TEXT, text TEXT, PRIMARY KEY (fingerprint, entry, name)) WITHOUT ROWID;
