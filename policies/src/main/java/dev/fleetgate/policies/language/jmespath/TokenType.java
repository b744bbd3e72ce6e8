package dev.fleetgate.policies.language.jmespath;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** The kinds of token, with how tightly each binds to what stands on its left. */
enum TokenType {
  END("the end", 0),
  NAME("a name", 0),
  QUOTED_NAME("a quoted name", 0),
  NUMBER("a number", 0),
  JSON("a literal", 0),
  STRING("a string", 0),
  // Symbols of two characters come before those that they start with.
  OR("||", 2),
  AND("&&", 3),
  EQUAL("==", 5),
  NOT_EQUAL("!=", 5),
  AT_MOST("<=", 5),
  AT_LEAST(">=", 5),
  FLATTEN("[]", 9),
  FILTER("[?", 21),
  CLOSE_BRACKET("]", 0),
  CLOSE_PARENTHESIS(")", 0),
  CLOSE_BRACE("}", 0),
  COMMA(",", 0),
  COLON(":", 0),
  CURRENT("@", 0),
  REFERENCE("&", 0),
  PIPE("|", 1),
  LESS("<", 5),
  GREATER(">", 5),
  STAR("*", 20),
  DOT(".", 40),
  NOT("!", 45),
  OPEN_BRACE("{", 50),
  OPEN_BRACKET("[", 55),
  OPEN_PARENTHESIS("(", 60);

  static final Set<TokenType> SYMBOLS =
      Collections.unmodifiableSet(EnumSet.range(OR, OPEN_PARENTHESIS));

  final String spelling;
  final int power;

  TokenType(String spelling, int power) {
    this.spelling = spelling;
    this.power = power;
  }

  String describe() {
    return SYMBOLS.contains(this) ? "'" + spelling + "'" : spelling;
  }
}
