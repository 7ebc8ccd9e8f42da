#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

#define MESSAGE_MAX 2048

static _Thread_local char last_message[MESSAGE_MAX];

void gt_error_set(const char *format, ...)
{
	char message[MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	memcpy(last_message, message, strlen(message) + 1);
}

const char *gt_error(void)
{
	return last_message;
}

void gt_say(const char *format, ...)
{
	char message[2 * MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	char *safe = gt_printable(message);
	fprintf(stderr, "gputally: %s\n", safe);
	free(safe);
}
