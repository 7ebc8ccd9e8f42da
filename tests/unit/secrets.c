#include "base/secrets.h"

#include <string.h>

#include "unit.h"

/* Words are parted by bars. */
static void check(const char *command, const char *expected)
{
	GT_AUTO_STRINGS struct gt_strings words = {0};

	gt_strings_split(&words, command, "|");

	GT_AUTO_FREE char *typed = gt_shell_line(&words), *from_line = gt_redact_line(typed);

	gt_redact_words(&words);

	GT_AUTO_FREE char *got = gt_strings_join(&words, "|"), *line = gt_shell_line(&words);

	assert_string_equal(got, expected ? expected : command);
	assert_string_equal(from_line, line);
	assert_false(gt_redact_words(&words));
}

TEST(names_that_say_so)
{
	static const char *const names[] = {
		"--api-key", "--apiKey",     "--password",  "-passwd",   "--hf_token",
		"--token",   "--secret",     "--auth",      "--db.pass", "--client-secret",
		"--db-pwd",  "--access-key", "--authtoken", "--cookie",  "--secret-key-base"};
	static const char *const variables[] = {
		"WANDB_API_KEY",         "PGPASSWORD", "HF_TOKEN", "DB_PASS",
		"AWS_SECRET_ACCESS_KEY", "OPENAI_KEY", "wandb.key"};

	for (size_t i = 0; i < GT_COUNT(names); i++) {
		GT_AUTO_FREE char *typed = gt_format("app|%s|two words|%s=a b|-n|3", names[i],
						     names[i]),
				  *safe = gt_format("app|%s|REDACTED|%s=REDACTED|-n|3", names[i],
						    names[i]);

		check(typed, safe);
	}
	for (size_t i = 0; i < GT_COUNT(variables); i++) {
		GT_AUTO_FREE char *typed = gt_format("env|%s=it's|app", variables[i]),
				  *safe = gt_format("env|%s=REDACTED|app", variables[i]);

		check(typed, safe);
	}
	check("app|--key|0123456789abcdef", "app|--key|REDACTED");
	check("app|--key|6f1c2a9e-77b1-4c0d-9a55-0e1f2a3b4c5d", "app|--key|REDACTED");
	check("wandb|login|0123456789abcdef", "wandb|login|REDACTED");
	check("docker|--env=API_KEY=x|img", "docker|--env=API_KEY=REDACTED|img");
	check("curl|-u|ann:x|-H|Authorization: Bearer x",
	      "curl|-u|ann:REDACTED|-H|Authorization: REDACTED");
}

TEST(inside_scripts_json_and_urls)
{
	check("sh|-c|TOKEN=x ./app --password 'a b' -n 3; echo",
	      "sh|-c|TOKEN=REDACTED ./app --password 'REDACTED' -n 3; echo");
	check("bash|-lc|env \"SECRET=a b\" app", "bash|-lc|env \"SECRET=REDACTED\" app");
	check("sh|-c|SECRET=a\\ b'c d' app", "sh|-c|SECRET=REDACTED app");
	check("python|-c|login(token='x'); api_key = \"y\"",
	      "python|-c|login(token='REDACTED'); api_key = \"REDACTED\"");
	check("python|-c|run(['app', '--token', 'x'])",
	      "python|-c|run(['app', '--token', 'REDACTED'])");
	check("app|{\"api_key\": \"a\\\"b\", \"n\": 1}",
	      "app|{\"api_key\": \"REDACTED\", \"n\": 1}");
	check("app|--db=postgres://ann:p@s@host/db", "app|--db=postgres://ann:REDACTED@host/db");
	check("app|s3://a@b.c:p/s@host", "app|s3://a@b.c:REDACTED@host");
	check("app|redis://:x@host:1", "app|redis://:REDACTED@host:1");
	check("app|https://h/x?token=abc&n=1", "app|https://h/x?token=REDACTED&n=1");
}

TEST(known_forms)
{
	check("app|sk-FAKE12345678|x=ghp_FAKEFAKE|/a/hf_FAKEfakeFAKEfake/b|AKIAFAKEFAKEFAKEFAKE",
	      "app|REDACTED|x=REDACTED|/a/REDACTED/b|REDACTED");
	check("app|eyJGQUtF.eyJGQUtF.FAKE", "app|REDACTED");
	check("app|-----BEGIN RSA PRIVATE KEY-----\nfake\n-----END RSA PRIVATE KEY-----",
	      "app|REDACTED");
}

TEST(what_only_sounds_secret_is_kept)
{
	check("train.py|--max-tokens|512|--max_new_tokens=100|--tokenizer|gpt2|--eos-token|</s>|"
	      "--num-key-value-heads|8|--key|loss|--sort-key=length|--pass|2|--token-budget|9|"
	      "--api-key-file|/run/k|--use-auth-token|--fp16|--no-auth|data|--token|false|"
	      "hf_transformers_model|sk-learn-baseline|PWD=/home/a|http://host:80/a@b|"
	      "--commit|0123456789abcdef0123|-u|1000:1000|Token::step|--keyframes|3",
	      NULL);
}

TEST(sentences_keep_the_names_of_kernels)
{
	GT_AUTO_FREE char *text = gt_redact_text(
		"fails for sample_token: 5 us; cannot run 'API_KEY=a b': no such file");

	assert_string_equal(
		text, "fails for sample_token: 5 us; cannot run 'API_KEY=REDACTED': no such file");
}

TEST(any_text_is_safe_to_scan)
{
	static const char *const pieces[] = {"token", "--key", "=",   ":", "://", "@", " ", "'",
					     "\"",    "\\",    "sk-", "/", ",",   "-", "x", "-c"};
	unsigned seed = 1;

	for (int round = 0; round < 20000; round++) {
		GT_AUTO_TEXT struct gt_text text = {0};

		for (int i = 0; i < 1 + round % 9; i++)
			gt_text_add(&text, "%s", pieces[rand_r(&seed) % (int)GT_COUNT(pieces)]);
		gt_text_add(&text, "%s", round % 2 ? " ghp_FAKEFAKE" : "");

		GT_AUTO_FREE char *exact = gt_strdup(text.data), *line = gt_redact_line(exact),
				  *sentence = gt_redact_text(exact);

		assert_null(strstr(line, "FAKE"));
		assert_null(strstr(sentence, "FAKE"));
	}
}

RUN_TESTS(CASE(names_that_say_so), CASE(inside_scripts_json_and_urls), CASE(known_forms),
	  CASE(what_only_sounds_secret_is_kept), CASE(sentences_keep_the_names_of_kernels),
	  CASE(any_text_is_safe_to_scan))
