/* Launches from three stacks. A frame that is aligned and grows is the hardest to unwind. */
#include <alloca.h>
#include <pthread.h>
#include <string.h>

void launch(void);

static void *volatile seen;

static __attribute__((noinline)) void *work(void *size)
{
	_Alignas(64) char line[64];

	seen = line;
	seen = alloca(strlen(size));
	launch(); /* works */
	return seen;
}

int main(int count, char **words)
{
	pthread_t thread;

	for (int i = 0; i < 2 + count; i++)
		work(words[0] + i); /* thrice */
	launch();                   /* once */
	return pthread_create(&thread, NULL, work, words[0]) || pthread_join(thread, NULL);
}
