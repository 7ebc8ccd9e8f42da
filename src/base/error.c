#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_message[GT_LONGEST_MESSAGE];

void gt_error_set(const char *format, ...)
{
	char message[GT_LONGEST_MESSAGE];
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
