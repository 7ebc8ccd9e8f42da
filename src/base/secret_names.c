#include "base/secret_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define LONGEST_NAME 128
#define SHORTEST_RANDOM 12
#define SHORTEST_TOKEN_TAIL 8

/* Each list has a blank on both sides of every word. */

/* "--password-file" names no password. */
static const char about_a_secret[] = " file path dir env name names stdin fd id ids type url ";
static const char secrets[] =
	" auth authorization bearer cookie credential credentials creds pass pw jwt ";
static const char secrets_if_random[] =
	" key keys token tokens login sig signature pat pwd session ";
static const char kinds_of_key[] =
	" access account admin api app auth client decryption deploy encryption encrypt hmac"
	" licence license master private secure service shared signing subscription wandb ";
/* Those of language models. */
static const char kinds_of_word[] =
	" additional audio bos class cls decoder end eod eos eot first image instance last mask"
	" max min next num pad padding per placeholder initializer sep special start stop unk"
	" video ";

static bool is_among(const char *word, const char *list)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at, word)); at++)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

/* In lower case, with a blank wherever punctuation or a capital parts two words. */
static void spell_out(char *words, const char *name, size_t length)
{
	char *out = words;

	for (size_t i = 0; i < length; i++) {
		unsigned char c = (unsigned char)name[i],
			      before = i ? (unsigned char)name[i - 1] : 0;

		if (!isalpha(c))
			continue;
		if (out > words && (!isalpha(before) || (isupper(c) && islower(before))))
			*out++ = ' ';
		*out++ = (char)tolower(c);
	}
	*out = '\0';
}

/* Cuts the last word off. */
static const char *take_last(char *words, char *room)
{
	char *blank = strrchr(words, ' ');
	const char *last = blank ? blank + 1 : words;

	memcpy(room, last, strlen(last) + 1);
	*(blank ? blank : words) = '\0';
	return room;
}

static bool is_variable(const char *name, size_t length)
{
	return strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") >= length;
}

static bool says_so_outright(const char *words)
{
	static const char *const parts[] = {"password", "passwd",    "passphrase", "secret",
					    "apikey",   "accesskey", "privatekey", "api key"};

	for (size_t i = 0; i < GT_COUNT(parts); i++)
		if (strstr(words, parts[i]))
			return true;
	return false;
}

enum gt_secrecy gt_secrecy_of(const char *name, size_t length)
{
	char words[2 * LONGEST_NAME + 1], rooms[2][sizeof(words)];

	if (length > LONGEST_NAME) {
		name += length - LONGEST_NAME;
		length = LONGEST_NAME;
	}
	spell_out(words, name, length);

	bool is_outright = says_so_outright(words), is_switch = gt_starts_with(words, "no ");
	const char *last = take_last(words, rooms[0]), *before = take_last(words, rooms[1]);

	if (is_switch || is_among(last, about_a_secret))
		return GT_NO_SECRET;
	/* A profiler's users also have a --pass that counts. */
	if (gt_same(last, "pass") && !is_variable(name, length) && !gt_same(before, "db"))
		return GT_SECRET_IF_RANDOM;
	if (is_outright || is_among(last, secrets) || (gt_same(last, "pwd") && *before) ||
	    (gt_ends_with(last, "token") && !is_among(before, kinds_of_word)) ||
	    (gt_same(last, "key") && (is_among(before, kinds_of_key) || is_variable(name, length))))
		return GT_SECRET;
	return is_among(last, secrets_if_random) || is_among(before, " key token ")
		       ? GT_SECRET_IF_RANDOM
		       : GT_NO_SECRET;
}

bool gt_looks_random(const char *text, size_t length)
{
	size_t run = 0, digits = 0, capitals = 0, small = 0;

	for (size_t i = 0; i < length; i++) {
		unsigned char c = (unsigned char)text[i];

		/* The dashes of a UUID part nothing, and those between words do. */
		if (c == '-' && digits && digits < run && isxdigit((unsigned char)text[i + 1]))
			continue;
		if (!isalnum(c)) {
			run = digits = capitals = small = 0;
			continue;
		}
		run++;
		digits += isdigit(c) != 0;
		capitals += isupper(c) != 0;
		small += islower(c) != 0;
		if (run >= SHORTEST_RANDOM &&
		    ((digits > 1 && digits < run) || (capitals > 3 && small > 3)))
			return true;
	}
	return false;
}

bool gt_is_token(const char *text, size_t length)
{
	/* Those that are not `distinct` also begin the names of files and models. */
	static const struct {
		const char *prefix;
		bool distinct;
	} forms[] = {
		{"ghp_", true},      {"gho_", true},     {"ghu_", true},        {"ghs_", true},
		{"ghr_", true},      {"glpat-", true},   {"github_pat_", true}, {"xoxb-", true},
		{"xoxp-", true},     {"xoxa-", true},    {"xoxs-", true},       {"xapp-", true},
		{"AKIA", true},      {"AIza", true},     {"ya29.", true},       {"eyJ", true},
		{"sk-ant-", true},   {"sk-proj-", true}, {"sk_live_", true},    {"sk_test_", true},
		{"rk_live_", true},  {"nvapi-", true},   {"wandb_v1_", true},   {"pypi-AgE", true},
		{"dckr_pat_", true}, {"ASIA", false},    {"sk-", false},        {"hf_", false},
		{"npm_", false},     {"gsk_", false},    {"r8_", false},        {"dapi", false},
		{"xai-", false},
	};

	for (size_t i = 0; length > SHORTEST_TOKEN_TAIL && i < GT_COUNT(forms); i++) {
		size_t skip = strlen(forms[i].prefix);

		if (length < skip + SHORTEST_TOKEN_TAIL || !gt_starts_with(text, forms[i].prefix))
			continue;

		size_t unbroken = 0;

		while (skip + unbroken < length && isalnum((unsigned char)text[skip + unbroken]))
			unbroken++;
		if (forms[i].distinct || unbroken >= 2 * (size_t)SHORTEST_RANDOM ||
		    gt_looks_random(text + skip, length - skip))
			return true;
	}
	return false;
}
