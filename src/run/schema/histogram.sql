-- In a thinned run, the launches that have no row in `launches`. A row here is so many launches of
-- nearly one duration, which is NULL if they have none. Several rows may be for one bin.
-- In such a run, bits 24 to 28 of the flags in `launches` are 0 up to the limit. After it they are
-- 1 + log2 of the number of launches from which that one was drawn.
CREATE TABLE IF NOT EXISTS histogram (
	kernel INTEGER NOT NULL, process INTEGER NOT NULL, range INTEGER, flags INTEGER NOT NULL,
	launches INTEGER NOT NULL, sum_ns INTEGER, min_ns INTEGER, max_ns INTEGER, caller INTEGER);
