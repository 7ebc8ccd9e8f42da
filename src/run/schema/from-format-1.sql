-- Shows a run file of format 1 as one of format 2. Temporary views come before the file's tables of
-- the same name, so the file is neither changed nor copied. pack_readings() is in migration.c, which
-- also makes the view `packed`: format 1 had that column only in imported and merged runs.
CREATE TEMP VIEW pairs AS SELECT rowid, owner, device, key, value, NULL AS source FROM main.pairs;
CREATE TEMP VIEW kernels AS SELECT *, NULL AS code,
	NULL AS vector_registers, NULL AS accumulator_registers, NULL AS scalar_registers
	FROM main.kernels;
CREATE TEMP VIEW callers (id, parent, function, file, line, op, model, module, phase) AS
	SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;
CREATE TEMP VIEW entries (process, range, count) AS SELECT 0, 0, 0 WHERE 0;
CREATE TEMP VIEW launches AS
	SELECT id, kernel, process, sequence, queue, start_ns, duration_ns, range, flags,
		CASE WHEN length(packed) THEN packed WHEN counted THEN
			(SELECT pack_readings(counter, pass, value, instances) FROM main.readings
			 WHERE launch = old.id)
		END AS readings, NULL AS caller,
		counted OR length(packed) AS counted
	FROM packed AS old;
-- A test of `readings` would pack them twice.
CREATE TEMP VIEW counted_launches AS SELECT * FROM launches WHERE counted;
-- The judge now works these out on reading.
CREATE TEMP VIEW notices AS SELECT rowid, level, code, text FROM main.notices
	WHERE code NOT IN ('rank-imbalance', 'device-shared');
