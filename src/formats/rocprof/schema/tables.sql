-- The tables of rocprofv3's database, in version 3 of its schema. AMD's tools read them by these
-- names, and by the order of the columns. $KEY stands for the two columns that all but the first
-- begin with. rocpd.c fills the tables, and then gives them their final names.
CREATE TABLE rocpd_metadata (id INTEGER PRIMARY KEY, tag TEXT, value TEXT);
CREATE TABLE rocpd_string ($KEY, string TEXT UNIQUE);

CREATE TABLE rocpd_info_node ($KEY, hash BIGINT, machine_id TEXT, system_name TEXT, hostname TEXT,
	release TEXT, version TEXT, hardware_name TEXT, domain_name TEXT);
-- In the tables below, pid and tid are the ids of a process's and a thread's rows.
CREATE TABLE rocpd_info_process ($KEY, nid INTEGER DEFAULT 1, ppid INTEGER, pid INTEGER,
	init BIGINT, fini BIGINT, start BIGINT, end BIGINT, command TEXT,
	environment JSONB DEFAULT '{}', extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_thread ($KEY, nid INTEGER DEFAULT 1, ppid INTEGER, pid INTEGER, tid INTEGER,
	name TEXT, start BIGINT, end BIGINT, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_agent ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, type TEXT,
	absolute_index INTEGER, logical_index INTEGER, type_index INTEGER, uuid INTEGER, name TEXT,
	model_name TEXT, vendor_name TEXT, product_name TEXT, user_name TEXT,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_queue ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, name TEXT,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_stream ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, name TEXT,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_pmc ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, agent_id INTEGER,
	target_arch TEXT DEFAULT 'GPU', event_code INT, instance_id INTEGER, name TEXT, symbol TEXT,
	description TEXT, long_description TEXT DEFAULT '', component TEXT DEFAULT 'rocm',
	units TEXT DEFAULT '', value_type TEXT DEFAULT 'ABS', block TEXT, expression TEXT,
	is_constant INTEGER DEFAULT 0, is_derived INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_code_object ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, agent_id INTEGER,
	uri TEXT, load_base BIGINT, load_size BIGINT, load_delta BIGINT, storage_type TEXT,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_info_kernel_symbol ($KEY, nid INTEGER DEFAULT 1, pid INTEGER,
	code_object_id INTEGER, kernel_name TEXT, display_name TEXT, kernel_object INTEGER,
	kernarg_segment_size INTEGER, kernarg_segment_alignment INTEGER, group_segment_size INTEGER,
	private_segment_size INTEGER, sgpr_count INTEGER, arch_vgpr_count INTEGER,
	accum_vgpr_count INTEGER, extdata JSONB DEFAULT '{}');

CREATE TABLE rocpd_track ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, name_id INTEGER,
	extdata JSONB DEFAULT '{}');
-- stack_id is what the CSV files call Correlation_Id.
CREATE TABLE rocpd_event ($KEY, category_id INTEGER, stack_id INTEGER, parent_stack_id INTEGER,
	correlation_id INTEGER DEFAULT 0, call_stack JSONB DEFAULT '{}', line_info JSONB DEFAULT '{}',
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_arg ($KEY, event_id INTEGER, position INTEGER, type TEXT, name TEXT, value TEXT,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_pmc_event ($KEY, event_id INTEGER, pmc_id INTEGER, value REAL,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_region ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, start BIGINT,
	end BIGINT, name_id INTEGER, event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_sample ($KEY, track_id INTEGER, timestamp BIGINT, event_id INTEGER,
	extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_kernel_dispatch ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER,
	agent_id INTEGER, kernel_id INTEGER, dispatch_id INTEGER, queue_id INTEGER, stream_id INTEGER,
	start BIGINT, end BIGINT, private_segment_size INTEGER, group_segment_size INTEGER,
	workgroup_size_x INTEGER, workgroup_size_y INTEGER, workgroup_size_z INTEGER,
	grid_size_x INTEGER, grid_size_y INTEGER, grid_size_z INTEGER, region_name_id INTEGER,
	event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_memory_copy ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER, start BIGINT,
	end BIGINT, name_id INTEGER, dst_agent_id INTEGER, dst_address INTEGER, src_agent_id INTEGER,
	src_address INTEGER, size INTEGER, queue_id INTEGER, stream_id INTEGER, region_name_id INTEGER,
	event_id INTEGER, extdata JSONB DEFAULT '{}');
CREATE TABLE rocpd_memory_allocate ($KEY, nid INTEGER DEFAULT 1, pid INTEGER, tid INTEGER,
	agent_id INTEGER, type TEXT, level TEXT, start BIGINT, end BIGINT, address INTEGER,
	size INTEGER, queue_id INTEGER, stream_id INTEGER, event_id INTEGER,
	extdata JSONB DEFAULT '{}');
