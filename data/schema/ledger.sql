-- The ledger. A run has its row before its program starts. Until it ends, outcome and file are
-- NULL, and host, pid and work_folder say where it is being recorded.
CREATE TABLE entries (
	id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, time TEXT NOT NULL,
	text TEXT NOT NULL, outcome TEXT, status INTEGER, launches INTEGER, file TEXT,
	host TEXT, pid INTEGER, work_folder TEXT);
