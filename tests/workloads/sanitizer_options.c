/* For every OpenCL program: the runtime's leaks and the signals that a test asks for are no
 * findings. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier) */
{
	return "detect_leaks=0:handle_segv=0:use_sigaltstack=0";
}
