# The notices which mean that a run lacks launches, and who gives each.
launches-lost: the session
left-launching: the session
process-unseen: the session
spool-damaged: the session
spool-full: the session
unfinished: the reader of run files
driver-not-hooked: the OpenCL collector
no-cupti: the NVIDIA collector
records-dropped: the NVIDIA collector
sdk-failed: the AMD collector
