-- The views that people query in rocprofv3's database, with their names and columns there. Our file
-- holds one run, in which a process's and a thread's ids are their numbers, so they need few joins.
CREATE VIEW named_events AS
	SELECT e.*, string AS category FROM rocpd_event e JOIN rocpd_string s ON s.id = category_id;
CREATE VIEW numbered_agents AS
	SELECT id AS agent_id, name AS agent_name, absolute_index AS agent_abs_index,
		logical_index AS agent_log_index, type_index AS agent_type_index, type AS agent_type
	FROM rocpd_info_agent;
CREATE VIEW nodes AS
	SELECT id AS nid, machine_id, system_name, hostname, release AS system_release,
		version AS system_version
	FROM rocpd_info_node;

CREATE VIEW processes AS
	SELECT nodes.*, guid, ppid, pid, init, start, end, fini, command
	FROM rocpd_info_process JOIN nodes USING (nid);
CREATE VIEW threads AS
	SELECT nodes.*, guid, ppid, pid, tid, start, end, name
	FROM rocpd_info_thread JOIN nodes USING (nid);
CREATE VIEW code_objects AS
	SELECT id, guid, nid, pid, agent_abs_index, uri, load_base, load_size, load_delta,
		storage_type AS storage_type_str, NULL AS code_object_size, NULL AS storage_type,
		NULL AS memory_base, NULL AS memory_size
	FROM rocpd_info_code_object JOIN numbered_agents USING (agent_id);
CREATE VIEW kernel_symbols AS
	SELECT id, guid, nid, pid, code_object_id, kernel_name, display_name, kernel_object,
		kernarg_segment_size, kernarg_segment_alignment, group_segment_size,
		private_segment_size, sgpr_count, arch_vgpr_count, accum_vgpr_count,
		NULL AS kernel_symbol_size, id AS kernel_id, NULL AS kernel_code_entry_byte_offset,
		display_name AS formatted_kernel_name,
		json_extract(extdata, '$.demangled_kernel_name') AS demangled_kernel_name,
		json_extract(extdata, '$.truncated_kernel_name') AS truncated_kernel_name,
		NULL AS kernel_address
	FROM rocpd_info_kernel_symbol;
CREATE VIEW pmc_info AS
	SELECT id, guid, nid, pid, agent_abs_index, is_constant, is_derived, name, description, block,
		expression
	FROM rocpd_info_pmc JOIN numbered_agents USING (agent_id);

CREATE VIEW kernels AS
	SELECT d.id, d.guid, tid, category, string AS region, display_name AS name, d.nid, d.pid,
		agent_abs_index, agent_log_index, agent_type_index, agent_type, code_object_id, kernel_id,
		dispatch_id, stream_id, queue_id,
		(SELECT name FROM rocpd_info_queue WHERE id = queue_id) AS queue,
		(SELECT name FROM rocpd_info_stream WHERE id = stream_id) AS stream,
		start, end, end - start AS duration,
		grid_size_x AS grid_x, grid_size_y AS grid_y, grid_size_z AS grid_z,
		workgroup_size_x AS workgroup_x, workgroup_size_y AS workgroup_y,
		workgroup_size_z AS workgroup_z,
		d.group_segment_size AS lds_size, d.private_segment_size AS scratch_size,
		arch_vgpr_count AS vgpr_count, accum_vgpr_count, sgpr_count,
		k.group_segment_size AS static_lds_size, k.private_segment_size AS static_scratch_size,
		stack_id, parent_stack_id, correlation_id AS corr_id
	FROM rocpd_kernel_dispatch d JOIN numbered_agents USING (agent_id)
	JOIN named_events e ON e.id = event_id JOIN rocpd_string s ON s.id = region_name_id
	JOIN rocpd_info_kernel_symbol k ON k.id = kernel_id;
-- A launch has the id of its event, and one value of each counter.
CREATE VIEW pmc_events AS
	SELECT v.id, v.guid, pmc_id, event_id, category, k.name, k.nid, k.pid, dispatch_id, start, end,
		duration, c.name AS counter_name, value AS counter_value
	FROM rocpd_pmc_event v JOIN kernels k ON k.id = event_id JOIN rocpd_info_pmc c ON c.id = pmc_id;
CREATE VIEW counters_collection AS
	SELECT v.id, v.guid, dispatch_id, kernel_id, event_id, corr_id AS correlation_id, stack_id,
		parent_stack_id, k.pid, tid, agent_id, agent_abs_index, agent_log_index, agent_type_index,
		agent_type, queue_id, grid_x AS grid_size_x, grid_y AS grid_size_y, grid_z AS grid_size_z,
		grid_x * grid_y * grid_z AS grid_size, k.name AS kernel_name, region AS kernel_region,
		workgroup_x AS workgroup_size_x, workgroup_y AS workgroup_size_y,
		workgroup_z AS workgroup_size_z, workgroup_x * workgroup_y * workgroup_z AS workgroup_size,
		lds_size AS lds_block_size, scratch_size, vgpr_count, accum_vgpr_count, sgpr_count,
		c.name AS counter_name, symbol AS counter_symbol, component, description, block,
		expression, value_type, pmc_id AS counter_id, value, start, end, is_constant, is_derived,
		duration, category, k.nid, v.extdata, code_object_id
	FROM rocpd_pmc_event v JOIN kernels k ON k.id = event_id JOIN rocpd_info_pmc c ON c.id = pmc_id;

CREATE VIEW regions AS
	SELECT r.id, r.guid, category, string AS name, nid, pid, tid, start, end,
		end - start AS duration, event_id, stack_id, parent_stack_id, correlation_id AS corr_id,
		e.extdata, call_stack, line_info
	FROM rocpd_region r JOIN named_events e ON e.id = event_id
	JOIN rocpd_string s ON s.id = name_id;
CREATE VIEW samples AS
	SELECT m.id, m.guid, category, category AS name, nid, pid, tid, timestamp, event_id, stack_id,
		parent_stack_id, correlation_id AS corr_id, e.extdata, call_stack, line_info
	FROM rocpd_sample m JOIN named_events e ON e.id = event_id
	JOIN rocpd_track t ON t.id = track_id;
CREATE VIEW sample_regions AS
	SELECT id, guid, category, name, nid, pid, tid, timestamp AS start, timestamp AS "END",
		0 AS duration, event_id, stack_id, parent_stack_id, corr_id, extdata, call_stack, line_info
	FROM samples;
CREATE VIEW regions_and_samples AS SELECT * FROM regions UNION ALL SELECT * FROM sample_regions;
CREATE VIEW memory_copies AS
	SELECT c.id, c.guid, category, nid, pid, tid, start, end, end - start AS duration,
		string AS name, NULL AS region_name, stream_id, queue_id,
		(SELECT name FROM rocpd_info_stream WHERE id = stream_id) AS stream_name,
		(SELECT name FROM rocpd_info_queue WHERE id = queue_id) AS queue_name, size,
		dst.agent_name AS dst_device, dst.agent_abs_index AS dst_agent_abs_index,
		dst.agent_log_index AS dst_agent_log_index, dst.agent_type_index AS dst_agent_type_index,
		dst.agent_type AS dst_agent_type, dst_address,
		src.agent_name AS src_device, src.agent_abs_index AS src_agent_abs_index,
		src.agent_log_index AS src_agent_log_index, src.agent_type_index AS src_agent_type_index,
		src.agent_type AS src_agent_type, src_address,
		stack_id, parent_stack_id, correlation_id AS corr_id
	FROM rocpd_memory_copy c JOIN named_events e ON e.id = event_id
	JOIN rocpd_string s ON s.id = name_id
	JOIN numbered_agents dst ON dst.agent_id = dst_agent_id
	JOIN numbered_agents src ON src.agent_id = src_agent_id;

-- In microseconds.
CREATE VIEW top_kernels AS
	SELECT name, count(*) AS total_calls, sum(duration) / 1e3 AS total_duration,
		sum(duration) / count(*) / 1e3 AS average,
		1e2 * sum(duration) / sum(sum(duration)) OVER () AS percentage
	FROM kernels GROUP BY 1 ORDER BY 3 DESC;
CREATE VIEW top AS
	SELECT name, count(*) AS total_calls, sum(duration) / 1e3 AS total_duration,
		sum(duration) / count(*) / 1e3 AS average,
		1e2 * sum(duration) / sum(sum(duration)) OVER () AS percentage
	FROM (SELECT name, duration FROM kernels UNION ALL SELECT name, duration FROM memory_copies
		UNION ALL SELECT name, duration FROM regions)
	GROUP BY 1 ORDER BY 3 DESC;
CREATE VIEW busy AS
	WITH work AS (SELECT agent_id, start, end FROM rocpd_kernel_dispatch
		UNION ALL SELECT dst_agent_id, start, end FROM rocpd_memory_copy),
	wall AS (SELECT max(end) - min(start) AS WallTime FROM work)
	SELECT agent_id, agent_type AS type, sum(end - start) AS GpuTime, WallTime,
		total(end - start) / WallTime AS Busy
	FROM work JOIN numbered_agents USING (agent_id), wall GROUP BY agent_id;

-- Arguments and allocations are not traced, so these have no rows.
CREATE VIEW region_args AS SELECT id, guid, NULL AS nid, NULL AS pid, type, name, value FROM rocpd_arg;
CREATE VIEW events_args AS
	SELECT event_id, category, stack_id, parent_stack_id, correlation_id, position AS arg_position,
		type AS arg_type, name AS arg_name, value AS arg_value, call_stack, line_info, a.extdata
	FROM rocpd_arg a JOIN named_events e ON e.id = event_id;
CREATE VIEW stream_args AS
	SELECT id AS argument_id, event_id, position AS arg_position, type AS arg_type,
		value AS arg_value, NULL AS stream_id, NULL AS nid, NULL AS pid, NULL AS stream_name, extdata
	FROM rocpd_arg;
CREATE VIEW memory_allocations AS
	SELECT a.id, a.guid, category, nid, pid, tid, start, end, end - start AS duration, type, level,
		agent_name, agent_abs_index, agent_log_index, agent_type_index, agent_type, address, size,
		queue_id, NULL AS queue_name, stream_id, NULL AS stream_name, stack_id, parent_stack_id,
		correlation_id AS corr_id
	FROM rocpd_memory_allocate a JOIN numbered_agents USING (agent_id)
	JOIN named_events e ON e.id = event_id;
CREATE VIEW scratch_memory AS
	SELECT id, guid, nid, pid, type AS operation, agent_name, agent_abs_index, agent_log_index,
		agent_type_index, agent_type, queue_id, tid, NULL AS alloc_flags, start, end, duration,
		size, address, corr_id AS correlation_id, stack_id, parent_stack_id, corr_id, category,
		NULL AS event_extdata
	FROM memory_allocations WHERE level = 'SCRATCH';
