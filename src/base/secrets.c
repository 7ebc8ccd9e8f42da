#include "base/secrets.h"

#include <ctype.h>
#include <string.h>

#include "base/secret_names.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
#define BLANKS " \t\r\n"
#define LONGEST_LOGIN 1024

struct scan {
	const char *start, *at;
	bool is_command; /* in a sentence, a colon follows the names of kernels too */
	struct gt_text out;
};

static void keep(struct scan *scan, const char *end)
{
	gt_text_append(&scan->out, scan->at, (size_t)(end - scan->at));
	scan->at = end;
}

static void hide(struct scan *scan, const char *from, const char *end)
{
	keep(scan, from);
	gt_text_add(&scan->out, GT_REDACTED);
	scan->at = end;
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

static bool is_secret(enum gt_secrecy secrecy, const char *value, size_t length)
{
	static const char *const plain[] = {"true", "false", "none"};

	for (size_t i = 0; i < GT_COUNT(plain); i++)
		if (length == strlen(plain[i]) && !strncasecmp(value, plain[i], length))
			return false;
	/* As in the help on KEY=VALUE. */
	if (gt_starts_with(value, "VALUE") && length <= strlen("VALUE,"))
		return false;
	return length && (secrecy == GT_SECRET ||
			  (secrecy == GT_SECRET_IF_RANDOM && gt_looks_random(value, length)));
}

/* A switch such as --use-auth-token is followed by the next option. */
static bool is_option(const char *word)
{
	return word[0] == '-' &&
	       (word[1] == '-' || !word[1] || !word[2] || isspace((unsigned char)word[2]));
}

static const char *closing(const char *from, char quote)
{
	for (; *from && *from != quote; from++)
		from += *from == '\\' && quote == '"' && from[1];
	return from;
}

/* As a shell finds it. A quote with a blank after it closes one that was opened earlier. */
static const char *end_of_word(const char *at)
{
	while (*at && !strchr(BLANKS ";&|`", *at)) {
		if (is_quote(*at) && (!at[1] || strchr(BLANKS ";&|,)}", at[1])))
			break;
		if (is_quote(*at))
			at = closing(at + 1, *at);
		else if (*at == '\\' && at[1])
			at++;
		at += *at != '\0';
	}
	return at;
}

/* `open` is the quote in which the name and the value both stand, or 0. */
static void hide_value(struct scan *scan, enum gt_secrecy secrecy, const char *value, char open)
{
	const char *end;

	if (open) {
		end = closing(value, open);
	} else if (is_quote(*value)) {
		end = closing(value + 1, *value);
		value++;
	} else {
		end = end_of_word(value);
	}
	if (is_secret(secrecy, value,
		      secrecy == GT_SECRET ? (size_t)(end - value)
					   : strspn(value, NAME_CHARACTERS "+/")))
		hide(scan, value, end);
}

static bool is_header(const char *name, size_t length)
{
	return (length == strlen("authorization") && !strncasecmp(name, "authorization", length)) ||
	       !strncasecmp(name, "x-", 2);
}

/* The name has been kept. */
static void follow_name(struct scan *scan, const char *name, size_t length)
{
	const char *next = name + length;
	char open = name > scan->start && is_quote(name[-1]) ? name[-1] : '\0';

	/* Most words of a sentence end here. */
	if (*name != '-' && *next == ' ' && isalpha((unsigned char)next[1]) &&
	    !gt_looks_random(next + 1, strspn(next + 1, NAME_CHARACTERS "+/")))
		return;

	enum gt_secrecy secrecy = gt_secrecy_of(name, length);

	if (!secrecy)
		return;
	next += open && *next == '\\';

	bool is_quoted = open && *next == open;
	const char *sign = next + is_quoted + strspn(next + is_quoted, " \t");
	const char *value = *sign ? sign + 1 + strspn(sign + 1, " \t") : sign;

	if (is_quoted)
		open = '\0';
	if (*sign == '=') {
		/* In "KEY= ./app" the value is empty. */
		hide_value(scan, secrecy, sign == next && !is_quote(*value) ? sign + 1 : value,
			   open);
	} else if (*sign == ':') {
		if (sign[1] == ':' || !(scan->is_command || is_quoted || is_header(name, length)))
			return;
		/* A header that is a word of its own has no quotes left. */
		if (name == scan->start && scan->is_command &&
		    is_secret(secrecy, value, strlen(value)))
			hide(scan, value, value + strlen(value));
		else
			hide_value(scan, secrecy, value, open);
	} else if (sign > next && !is_option(sign)) {
		if (is_quoted && *sign == ',' && *name == '-')
			hide_value(scan, secrecy, value, '\0');
		else
			hide_value(scan, *name == '-' ? secrecy : GT_SECRET_IF_RANDOM, sign, '\0');
	}
}

/* After "://". People leave a slash or an @ in a password unescaped. */
static void follow_scheme(struct scan *scan, const char *login)
{
	size_t length = 0;

	while (length < LONGEST_LOGIN && login[length] && !strchr(BLANKS, login[length]))
		length++;

	const char *colon = login + strcspn(login, ":/@" BLANKS);
	const char *at = memchr(login, '@', length);

	if (!at)
		return;
	if (*colon == '@' && gt_looks_random(login, (size_t)(colon - login))) {
		hide(scan, login, colon);
		return;
	}
	/* The user's name may be an address. */
	if (*colon == '@')
		colon += 1 + strcspn(colon + 1, ":/" BLANKS);

	size_t digits = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;

	if (*colon != ':' || colon >= login + length || (digits && colon[1 + digits] == '/'))
		return;
	at = memchr(colon, '@', length - (size_t)(colon - login));
	if (!at)
		return;
	at = memrchr(at, '@', strcspn(at, "/?," BLANKS));
	if (at > colon + 1)
		hide(scan, colon + 1, at);
}

static const char *end_of_private_key(const char *at)
{
	static const char mark[] = "PRIVATE KEY-----";
	const char *first = gt_starts_with(at, "-----BEGIN ") ? strstr(at, mark) : NULL;
	const char *last = first ? strstr(first + 1, mark) : NULL;

	if (!first)
		return NULL;
	return last ? last + strlen(mark) : at + strlen(at);
}

static char *redact(const char *text, bool is_command)
{
	struct scan scan = {.start = text, .at = text, .is_command = is_command};

	while (*scan.at) {
		const char *name = scan.at + strcspn(scan.at, NAME_CHARACTERS);
		size_t length = strspn(name, NAME_CHARACTERS);
		const char *key_end = end_of_private_key(name);

		if (key_end || gt_is_token(name, length)) {
			hide(&scan, name, key_end ? key_end : name + length);
			continue;
		}
		keep(&scan, name + length);
		if (gt_starts_with(scan.at, "://"))
			follow_scheme(&scan, scan.at + strlen("://"));
		else if (length && *scan.at)
			follow_name(&scan, name, length);
	}
	return gt_text_take(&scan.out);
}

char *gt_redact_text(const char *text)
{
	return redact(text, false);
}

char *gt_redact_value(const char *name, const char *value)
{
	return is_secret(gt_secrecy_of(name, strlen(name)), value, strlen(value))
		       ? gt_strndup(GT_REDACTED, strlen(GT_REDACTED))
		       : redact(value, true);
}

/* That of `sh -c`, `bash -lc` or `python -c`, in which a blank ends a value. */
static bool is_script(const char *before)
{
	return before[0] == '-' && before[1] != '-' && strlen(before) <= 5 &&
	       gt_ends_with(before, "c");
}

static char *redact_word(const char *before, const char *word)
{
	size_t name = strspn(word, NAME_CHARACTERS), length = strlen(before);
	const char *colon = strchr(word, ':');

	if (length && strspn(before, NAME_CHARACTERS) == length && !is_option(word)) {
		enum gt_secrecy secrecy = gt_secrecy_of(before, length);

		/* As in `wandb login KEY`. */
		if (*before != '-' && secrecy)
			secrecy = GT_SECRET_IF_RANDOM;
		if (is_secret(secrecy, word, strlen(word)))
			return gt_strdup(GT_REDACTED);
	}
	/* curl's, and not the two numbers of docker's. */
	if ((gt_same(before, "-u") || gt_same(before, "--user")) && colon == word + name &&
	    !isdigit((unsigned char)*word) && colon[1] != '/')
		return gt_format("%.*s:" GT_REDACTED, (int)name, word);
	if (word[name] == '=' && !is_script(before) &&
	    is_secret(gt_secrecy_of(word, name), word + name + 1, strlen(word + name + 1)))
		return gt_format("%.*s=" GT_REDACTED, (int)name, word);
	return redact(word, true);
}

/* Takes `safe`. */
static bool replace(char **text, char *safe)
{
	bool differs = !gt_same(*text, safe);

	free(differs ? *text : safe);
	if (differs)
		*text = safe;
	return differs;
}

bool gt_redact_words(struct gt_strings *words)
{
	bool changed = false;

	/* From the end, so that each word is judged by the one before it as that was typed. */
	for (size_t i = words->count; i--;)
		changed |= replace(&words->items[i],
				   redact_word(i ? words->items[i - 1] : "", words->items[i]));
	return changed;
}

bool gt_redact_pairs(struct gt_pairs *pairs)
{
	bool changed = false;

	GT_EACH(pair, *pairs)
		changed |= replace(&pair->value, gt_redact_value(pair->key, pair->value));
	return changed;
}

char *gt_redacted_line(const struct gt_strings *words)
{
	GT_AUTO_STRINGS struct gt_strings copy = gt_strings_copy(words);

	gt_redact_words(&copy);
	return gt_shell_line(&copy);
}

char *gt_redact_line(const char *line)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};
	struct gt_text word = {0};
	bool in_quotes = false;

	for (const char *c = line; *c; c++) {
		if (*c == '\'')
			in_quotes = !in_quotes;
		else if (*c == ' ' && !in_quotes)
			*GT_PUSH(words) = gt_text_take(&word);
		else
			gt_text_append(&word, *c == '\\' && !in_quotes && c[1] ? ++c : c, 1);
	}
	*GT_PUSH(words) = gt_text_take(&word);
	return gt_redact_words(&words) ? gt_shell_line(&words) : gt_format("%s", line);
}
