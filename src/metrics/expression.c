#include "metrics/expression.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define OPERAND_LEVEL 2
#define MOST_POSITIONS 1024

const char *const gt_reduction_names[GT_REDUCTION_COUNT] = {"sum", "avr", "min", "max"};

struct parser {
	const char *text, *at;
	int depth;
};

void gt_expression_free(struct gt_node *node)
{
	if (!node)
		return;
	gt_expression_free(node->left);
	gt_expression_free(node->right);
	GT_EACH(pick, node->picks)
		free(pick->positions.items);
	free(node->picks.items);
	free(node->targets.items);
	free(node->name);
	free(node);
}

static struct gt_node *make(enum gt_node_kind kind, struct gt_node *left, struct gt_node *right)
{
	struct gt_node *node = gt_alloc(1, sizeof(*node));

	*node = (struct gt_node){.kind = kind, .left = left, .right = right};
	return node;
}

struct gt_node *gt_node_number(gt_number number)
{
	struct gt_node *node = make(GT_NODE_NUMBER, NULL, NULL);

	node->number = number;
	return node;
}

struct gt_node *gt_node_operator(char symbol, struct gt_node *left, struct gt_node *right)
{
	struct gt_node *node = make(GT_NODE_OPERATOR, left, right);

	node->symbol = symbol;
	return node;
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool accept(struct parser *parser, char wanted)
{
	if (peek(parser) != wanted)
		return false;
	parser->at++;
	return true;
}

static struct gt_node *refuse(const struct parser *parser, struct gt_node *built,
			      const char *wanted)
{
	gt_error_set("expected %s at column %td of the formula", wanted,
		     parser->at - parser->text + 1);
	gt_expression_free(built);
	return NULL;
}

static char *read_name(struct parser *parser)
{
	peek(parser);

	const char *start = parser->at;

	while (isalnum((unsigned char)*parser->at) || *parser->at == '_' || *parser->at == '.')
		parser->at++;
	return gt_strndup(start, (size_t)(parser->at - start));
}

static struct gt_node *parse_level(struct parser *parser, size_t level);

/* The position of the next word among `words`, or -1 with the word left unread. */
static int read_word(struct parser *parser, const char *const *words, size_t count)
{
	peek(parser);

	const char *start = parser->at;
	GT_AUTO_FREE char *word = read_name(parser);
	int position = gt_word_index(words, count, word);

	if (position < 0)
		parser->at = start;
	return position;
}

static bool read_position(struct parser *parser, size_t *position)
{
	char *end;

	if (!isdigit((unsigned char)peek(parser)))
		return false;
	*position = strtoull(parser->at, &end, 10);
	if (*position >= GT_MOST_INSTANCES)
		return false;
	parser->at = end;
	return true;
}

static struct gt_node *close_with(struct parser *parser, struct gt_node *node, char bracket)
{
	const char wanted[] = {'\'', bracket, '\'', '\0'};

	return !node || accept(parser, bracket) ? node : refuse(parser, node, wanted);
}

/* "=[0,2]". Gives what was expected, or NULL. */
static const char *read_positions(struct parser *parser, struct gt_pick *pick)
{
	if (!accept(parser, '=') || !accept(parser, '['))
		return "'=['";
	do {
		size_t position;

		if (pick->positions.count == MOST_POSITIONS || !read_position(parser, &position))
			return "an instance's number";
		GT_EACH(earlier, pick->positions)
			if (*earlier == position)
				return "each instance only once";
		*GT_PUSH(pick->positions) = position;
	} while (accept(parser, ','));
	return accept(parser, ']') ? NULL : "']'";
}

/* "[DIMENSION_XCC, ...]", in which each dimension of a select() has its positions. */
static struct gt_node *parse_picks(struct parser *parser, struct gt_node *node, bool selects)
{
	static const char *const dimensions[] = {
		"DIMENSION_XCC",          "DIMENSION_AID", "DIMENSION_SHADER_ENGINE",
		"DIMENSION_SHADER_ARRAY", "DIMENSION_WGP", "DIMENSION_INSTANCE"};
	unsigned seen = 0;

	node->kind = GT_NODE_REGROUP;
	if (!accept(parser, '['))
		return refuse(parser, node, "'['");
	do {
		int dimension = read_word(parser, dimensions, GT_COUNT(dimensions));

		if (dimension < 0)
			return refuse(parser, node,
				      "DIMENSION_XCC, _AID, _SHADER_ENGINE, _SHADER_ARRAY, _WGP or "
				      "_INSTANCE");
		if (seen & 1U << dimension)
			return refuse(parser, node, "each dimension only once");
		seen |= 1U << dimension;

		struct gt_pick *pick = GT_PUSH(node->picks);
		const char *wanted = selects ? read_positions(parser, pick) : NULL;

		pick->dimension = dimensions[dimension] + strlen("DIMENSION_");
		if (wanted)
			return refuse(parser, node, wanted);
	} while (accept(parser, ','));
	return close_with(parser, node, ']');
}

/* A function's first argument, under a new node. */
static struct gt_node *parse_argument(struct parser *parser)
{
	struct gt_node *operand = parse_level(parser, 0);

	return operand ? make(GT_NODE_REDUCE, operand, NULL) : NULL;
}

static struct gt_node *parse_reduce(struct parser *parser)
{
	struct gt_node *node = close_with(parser, parse_argument(parser), ',');

	if (!node)
		return NULL;

	int reduction = read_word(parser, gt_reduction_names, GT_REDUCTION_COUNT);

	if (reduction < 0)
		return refuse(parser, node, "sum, avr, min or max");
	node->reduction = (enum gt_reduction)reduction;
	return accept(parser, ',') ? parse_picks(parser, node, false) : node;
}

static struct gt_node *parse_select(struct parser *parser)
{
	struct gt_node *node = close_with(parser, parse_argument(parser), ',');

	return node ? parse_picks(parser, node, true) : NULL;
}

static struct gt_node *parse_accumulate(struct parser *parser)
{
	static const char *const resolutions[] = {"NONE", "LOW_RES", "HIGH_RES"};
	struct gt_node *node = make(GT_NODE_NAME, NULL, NULL);

	node->name = read_name(parser);
	if (!*node->name)
		return refuse(parser, node, "a counter's name");
	if (!accept(parser, ','))
		return refuse(parser, node, "','");

	int resolution = read_word(parser, resolutions, GT_COUNT(resolutions));

	if (resolution < 0)
		return refuse(parser, node, "NONE, LOW_RES or HIGH_RES");
	if (resolution) {
		GT_AUTO_FREE char *level = node->name;

		node->name = gt_format("accumulate(%s,%s)", level, resolutions[resolution]);
	}
	return node;
}

/* rocprof's sum(X,16), over the first instances. Without the number it is over all. */
static struct gt_node *parse_over_first(struct parser *parser, enum gt_reduction reduction)
{
	struct gt_node *node = parse_argument(parser);
	size_t count;

	if (!node)
		return NULL;
	node->reduction = reduction;
	if (!accept(parser, ','))
		return node;
	if (!read_position(parser, &count) || !count)
		return refuse(parser, node, "a number of instances");
	node->left = make(GT_NODE_REGROUP, node->left, NULL);
	node->left->last = count - 1;
	return node;
}

static struct gt_node *parse_call(struct parser *parser, const char *name)
{
	int reduction = gt_word_index(gt_reduction_names, GT_REDUCTION_COUNT, name);

	if (reduction >= 0)
		return parse_over_first(parser, (enum gt_reduction)reduction);
	if (gt_same(name, "reduce"))
		return parse_reduce(parser);
	if (gt_same(name, "select"))
		return parse_select(parser);
	if (gt_same(name, "accumulate"))
		return parse_accumulate(parser);
	gt_error_set("there is no function %s(); there are reduce, select, accumulate, sum, avr, "
		     "min and max",
		     name);
	return NULL;
}

static struct gt_node *parse_slice(struct parser *parser, struct gt_node *operand)
{
	struct gt_node *node = make(GT_NODE_SLICE, operand, NULL);

	if (!read_position(parser, &node->first))
		return refuse(parser, node, "an instance's number");
	node->last = node->first;
	if (accept(parser, '-') &&
	    (!read_position(parser, &node->last) || node->last < node->first))
		return refuse(parser, node, "the number of a later instance");
	return close_with(parser, node, ']');
}

static struct gt_node *parse_named(struct parser *parser)
{
	char *name = read_name(parser);
	struct gt_node *node;

	if (accept(parser, '(')) {
		node = close_with(parser, parse_call(parser, name), ')');
		free(name);
	} else {
		node = make(GT_NODE_NAME, NULL, NULL);
		node->name = name;
	}
	return node && accept(parser, '[') ? parse_slice(parser, node) : node;
}

static struct gt_node *parse_operand(struct parser *parser)
{
	struct gt_node *node;

	if (accept(parser, '('))
		return close_with(parser, parse_level(parser, 0), ')');
	if (accept(parser, '-')) {
		struct gt_node *operand = parse_level(parser, OPERAND_LEVEL);

		return operand ? gt_node_operator('-', gt_node_number(0), operand) : NULL;
	}
	if (isdigit((unsigned char)parser->at[*parser->at == '.'])) {
		char *end;

		node = gt_node_number(strtold(parser->at, &end));
		parser->at = end;
		return node;
	}
	if (!isalpha((unsigned char)peek(parser)) && peek(parser) != '_')
		return refuse(parser, NULL, "a number, a name or '('");
	return parse_named(parser);
}

/* Each operator of a chain deepens the tree as a bracket does, so both count to the limit. */
static struct gt_node *parse_level(struct parser *parser, size_t level)
{
	static const char *const operators[OPERAND_LEVEL] = {"+-", "*/"};
	int depth_before = parser->depth;

	if (parser->depth++ >= GT_EXPRESSION_DEEPEST) {
		gt_error_set("the formula is nested more than %d deep; name some of its parts",
			     GT_EXPRESSION_DEEPEST);
		return NULL;
	}

	struct gt_node *node =
		level == OPERAND_LEVEL ? parse_operand(parser) : parse_level(parser, level + 1);

	while (node && level < OPERAND_LEVEL && peek(parser) &&
	       strchr(operators[level], peek(parser))) {
		char symbol = *parser->at++;

		parser->depth++;

		struct gt_node *right = parse_level(parser, level + 1);

		if (!right) {
			gt_expression_free(node);
			return NULL;
		}
		node = gt_node_operator(symbol, node, right);
	}
	parser->depth = depth_before;
	return node;
}

struct gt_node *gt_expression_parse(const char *text)
{
	struct parser parser = {text, text, 0};
	struct gt_node *node = parse_level(&parser, 0);

	return !node || !peek(&parser) ? node : refuse(&parser, node, "an operator");
}
