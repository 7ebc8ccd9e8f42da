/*
 * Finds the secrets in a command line: values of options and assignments whose names say so,
 * passwords in URLs, and tokens of well-known forms. Redacting twice changes nothing more.
 */
#ifndef GT_BASE_SECRETS_H
#define GT_BASE_SECRETS_H

#include "base/pairs.h"
#include "base/text.h"

/* It needs no quotes in a shell, in a URL or in Markdown. */
#define GT_REDACTED "REDACTED"

/* Both say whether they changed anything. */
bool gt_redact_words(struct gt_strings *words);
bool gt_redact_pairs(struct gt_pairs *pairs);

/* The caller frees the results of these. */

/* As gt_shell_line(). */
char *gt_redacted_line(const struct gt_strings *words) GT_NONNULL;
/* For a line that gt_shell_line() made. */
char *gt_redact_line(const char *line) GT_NONNULL;
/* For a sentence, which may quote a command. */
char *gt_redact_text(const char *text) GT_NONNULL;
char *gt_redact_value(const char *name, const char *value) GT_NONNULL;

#endif
