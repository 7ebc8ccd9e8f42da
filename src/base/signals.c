#include "base/signals.h"

#include "base/memory.h"

sigset_t gt_ending_signals(const int *more)
{
	static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < GT_COUNT(endings); i++)
		sigaddset(&signals, endings[i]);
	for (; *more; more++)
		sigaddset(&signals, *more);
	return signals;
}

void gt_drop_ignored_signals(sigset_t *signals)
{
	struct sigaction action;

	for (int number = 1; number < SIGRTMIN; number++)
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigdelset(signals, number);
}

bool gt_is_crash_signal(int64_t number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}
