package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Parses by binding power. It accepts what Kyverno's parser does, which is more than the grammar of
 * JMESPath: the commas between arguments and between the members of a hash are optional.
 */
final class JmesPathParser {
  /** Bounds the recursion of all code that walks the tree. */
  static final int MAX_DEPTH = 256;

  /** A token that binds less tightly ends a projection. */
  private static final int PROJECTION_POWER = 10;

  private static final JmesPathNode CURRENT = new JmesPathNode.Current();

  private final List<JmesPathToken> tokens;
  private int at;
  private int depth;

  /** Of the tallest operand so far: a chain of operators is deep without nesting in its text. */
  private int height;

  private JmesPathParser(List<JmesPathToken> tokens) {
    this.tokens = tokens;
  }

  static JmesPathNode parse(String source) {
    JmesPathParser parser = new JmesPathParser(JmesPathLexer.tokenize(source));
    JmesPathNode root = parser.expression(0);
    parser.expect(TokenType.END);
    return root;
  }

  private JmesPathNode expression(int power) {
    checkDepth(++depth);
    int siblings = height;
    height = 0;
    JmesPathNode left = prefix(take());
    checkDepth(++height);
    while (power < peek(0).power) {
      left = infix(take(), left);
      checkDepth(++height);
    }
    height = Math.max(height, siblings);
    depth--;
    return left;
  }

  private static void checkDepth(int levels) {
    if (levels > MAX_DEPTH) {
      throw JmesPathException.limit(
          "the expression is nested deeper than " + MAX_DEPTH + " levels");
    }
  }

  private JmesPathNode prefix(JmesPathToken token) {
    return switch (token.type()) {
      case NAME -> peek(0) == TokenType.OPEN_PARENTHESIS ? call(token) : member(token);
      case QUOTED_NAME -> member(token);
      case JSON -> new JmesPathNode.Literal(json(token));
      case STRING -> new JmesPathNode.Literal(new StringValue(token.text()));
      case CURRENT -> CURRENT;
      case STAR -> new JmesPathProjection.OfValues(CURRENT, projected(TokenType.STAR));
      case FILTER, FLATTEN -> infix(token, CURRENT);
      case OPEN_BRACE -> hash();
      case OPEN_BRACKET ->
          startsIndex() || (peek(0) == TokenType.STAR && peek(1) == TokenType.CLOSE_BRACKET)
              ? bracket(CURRENT)
              : list();
      case REFERENCE -> new JmesPathNode.Reference(expression(0));
      case NOT -> new JmesPathNode.Not(expression(TokenType.NOT.power));
      case OPEN_PARENTHESIS -> closedBy(TokenType.CLOSE_PARENTHESIS);
      default -> throw unexpected(token);
    };
  }

  private JmesPathNode infix(JmesPathToken token, JmesPathNode left) {
    TokenType type = token.type();
    return switch (type) {
      case DOT ->
          accept(TokenType.STAR)
              ? new JmesPathProjection.OfValues(left, projected(TokenType.DOT))
              : new JmesPathNode.Child(left, afterDot(type.power));
      case PIPE -> new JmesPathNode.Pipe(left, expression(type.power));
      case OR -> new JmesPathNode.Or(left, expression(type.power));
      case AND -> new JmesPathNode.And(left, expression(type.power));
      case EQUAL, NOT_EQUAL, LESS, AT_MOST, GREATER, AT_LEAST ->
          new JmesPathNode.Comparison(type, left, expression(type.power));
      case FILTER ->
          new JmesPathProjection.Filter(left, closedBy(TokenType.CLOSE_BRACKET), projected(type));
      case FLATTEN ->
          new JmesPathProjection.OfItems(new JmesPathProjection.Flatten(left), projected(type));
      case OPEN_BRACKET -> bracket(left);
      default -> throw unexpected(token);
    };
  }

  private JmesPathNode closedBy(TokenType end) {
    JmesPathNode inner = expression(0);
    expect(end);
    return inner;
  }

  private boolean startsIndex() {
    return peek(0) == TokenType.NUMBER || peek(0) == TokenType.COLON;
  }

  private JmesPathNode bracket(JmesPathNode left) {
    if (!startsIndex()) {
      expect(TokenType.STAR);
      expect(TokenType.CLOSE_BRACKET);
      return new JmesPathProjection.OfItems(left, projected(TokenType.STAR));
    }
    Long start = number();
    if (start != null && accept(TokenType.CLOSE_BRACKET)) {
      return new JmesPathNode.Child(left, new JmesPathNode.Index(start));
    }
    expect(TokenType.COLON);
    Long stop = number();
    Long step = accept(TokenType.COLON) ? number() : null;
    expect(TokenType.CLOSE_BRACKET);
    JmesPathNode slice = new JmesPathProjection.Slice(start, stop, step == null ? 1 : step);
    return new JmesPathProjection.OfItems(
        new JmesPathNode.Child(left, slice), projected(TokenType.STAR));
  }

  private @Nullable Long number() {
    if (peek(0) != TokenType.NUMBER) {
      return null;
    }
    JmesPathToken token = take();
    try {
      return Long.valueOf(token.text());
    } catch (NumberFormatException notAnInteger) {
      throw JmesPathException.syntax("invalid index", token.offset());
    }
  }

  /** What a projection applies to each item. */
  private JmesPathNode projected(TokenType operator) {
    TokenType next = peek(0);
    if (next.power < PROJECTION_POWER) {
      return CURRENT;
    } else if (next == TokenType.OPEN_BRACKET || next == TokenType.FILTER) {
      return expression(operator.power);
    }
    expect(TokenType.DOT);
    return afterDot(operator.power);
  }

  private JmesPathNode afterDot(int power) {
    if (accept(TokenType.OPEN_BRACKET)) {
      return list();
    } else if (accept(TokenType.OPEN_BRACE)) {
      return hash();
    } else if (peek(0) == TokenType.NAME
        || peek(0) == TokenType.QUOTED_NAME
        || peek(0) == TokenType.STAR) {
      return expression(power);
    }
    throw unexpected(take());
  }

  private JmesPathNode call(JmesPathToken name) {
    expect(TokenType.OPEN_PARENTHESIS);
    List<JmesPathNode> arguments = new ArrayList<>();
    while (!accept(TokenType.CLOSE_PARENTHESIS)) {
      arguments.add(expression(0));
      accept(TokenType.COMMA);
    }
    return new JmesPathNode.Call(JmesPathFunctions.named(name.text()), List.copyOf(arguments));
  }

  private JmesPathNode list() {
    List<JmesPathNode> items = new ArrayList<>();
    do {
      items.add(expression(0));
    } while (accept(TokenType.COMMA));
    expect(TokenType.CLOSE_BRACKET);
    return new JmesPathNode.SelectList(List.copyOf(items));
  }

  private JmesPathNode hash() {
    List<String> keys = new ArrayList<>();
    List<JmesPathNode> values = new ArrayList<>();
    do {
      keys.add(name(take()));
      expect(TokenType.COLON);
      values.add(expression(0));
    } while (accept(TokenType.COMMA) || !accept(TokenType.CLOSE_BRACE));
    return new JmesPathNode.SelectHash(List.copyOf(keys), List.copyOf(values));
  }

  private static JmesPathNode member(JmesPathToken token) {
    return new JmesPathNode.Member(name(token));
  }

  private static String name(JmesPathToken token) {
    return switch (token.type()) {
      case NAME -> token.text();
      case QUOTED_NAME -> json(token).text();
      default -> throw unexpected(token);
    };
  }

  private static Value json(JmesPathToken token) {
    try {
      return JmesPathValues.parseJson(token.text());
    } catch (JacksonException invalid) {
      throw JmesPathException.syntax("invalid JSON in " + token.type().describe(), token.offset());
    }
  }

  private TokenType peek(int ahead) {
    return tokens.get(Math.min(at + ahead, tokens.size() - 1)).type();
  }

  private JmesPathToken take() {
    return tokens.get(Math.min(at++, tokens.size() - 1));
  }

  private boolean accept(TokenType type) {
    boolean found = peek(0) == type;
    if (found) {
      at++;
    }
    return found;
  }

  private void expect(TokenType type) {
    JmesPathToken token = take();
    if (token.type() != type) {
      throw JmesPathException.syntax(
          "expected " + type.describe() + ", found " + token.type().describe(), token.offset());
    }
  }

  private static JmesPathException unexpected(JmesPathToken token) {
    return JmesPathException.syntax("did not expect " + token.type().describe(), token.offset());
  }
}
