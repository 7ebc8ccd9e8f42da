#include "catalog/expression.h"

#include <ctype.h>
#include <string.h>

#include "core/text.h"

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
	free(node->name);
	free(node);
}

static struct gt_node *make(enum gt_node_kind kind, struct gt_node *left, struct gt_node *right)
{
	struct gt_node *node = gt_alloc(1, sizeof(*node));

	*node = (struct gt_node){.kind = kind, .left = left, .right = right};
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

static struct gt_node *parse_reduce(struct parser *parser)
{
	static const char *const reductions[] = {"sum", "avr", "min", "max"};
	struct gt_node *operand = parse_level(parser, 0);

	if (!operand)
		return NULL;
	if (!accept(parser, ','))
		return refuse(parser, operand, "','");

	char *word = read_name(parser);
	int reduction = gt_word_index(reductions, GT_COUNT(reductions), word);

	free(word);
	if (reduction < 0)
		return refuse(parser, operand, "sum, avr, min or max");
	if (!accept(parser, ')'))
		return refuse(parser, operand, "')'");

	struct gt_node *node = make(GT_NODE_REDUCE, operand, NULL);

	node->reduction = (enum gt_reduction)reduction;
	return node;
}

static struct gt_node *parse_operand(struct parser *parser)
{
	struct gt_node *node;

	if (accept(parser, '(')) {
		node = parse_level(parser, 0);
		return !node || accept(parser, ')') ? node : refuse(parser, node, "')'");
	}
	if (isdigit((unsigned char)peek(parser))) {
		char *end;

		node = make(GT_NODE_NUMBER, NULL, NULL);
		node->number = strtold(parser->at, &end);
		parser->at = end;
		return node;
	}
	if (!isalpha((unsigned char)peek(parser)) && peek(parser) != '_')
		return refuse(parser, NULL, "a number, a name or '('");

	char *name = read_name(parser);

	if (strcmp(name, "reduce") == 0 && accept(parser, '(')) {
		free(name);
		return parse_reduce(parser);
	}
	node = make(GT_NODE_NAME, NULL, NULL);
	node->name = name;
	return node;
}

/* Each operator of a chain deepens the tree as a bracket does, so both count to the limit. */
static struct gt_node *parse_level(struct parser *parser, size_t level)
{
	static const char *const operators[] = {"+-", "*/"};
	int depth_before = parser->depth;

	if (parser->depth++ >= GT_EXPRESSION_DEEPEST) {
		gt_error_set("the formula is nested more than %d deep; name some of its parts",
			     GT_EXPRESSION_DEEPEST);
		return NULL;
	}

	struct gt_node *node = level == GT_COUNT(operators) ? parse_operand(parser)
							    : parse_level(parser, level + 1);

	while (node && level < GT_COUNT(operators) && peek(parser) &&
	       strchr(operators[level], peek(parser))) {
		char symbol = *parser->at++;

		parser->depth++;

		struct gt_node *right = parse_level(parser, level + 1);

		if (!right) {
			gt_expression_free(node);
			return NULL;
		}
		node = make(GT_NODE_OPERATOR, node, right);
		/* cppcheck-suppress nullPointerRedundantCheck ; make() never gives NULL */
		node->symbol = symbol;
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
