package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.support.golang.GoText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Splits an expression into tokens. */
final class JmesPathLexer {
  private final String source;
  private int at;

  private JmesPathLexer(String source) {
    this.source = source;
  }

  /** The last token is {@link TokenType#END}. */
  static List<JmesPathToken> tokenize(String source) {
    JmesPathLexer lexer = new JmesPathLexer(source);
    List<JmesPathToken> tokens = new ArrayList<>();
    while (true) {
      lexer.skip(next -> next == ' ' || next == '\t' || next == '\n' || next == '\r');
      if (lexer.at == source.length()) {
        tokens.add(new JmesPathToken(TokenType.END, "", lexer.at));
        return tokens;
      }
      tokens.add(lexer.next());
    }
  }

  private JmesPathToken next() {
    int start = at;
    char first = source.charAt(at++);
    if (startsName(first)) {
      skip(next -> startsName(next) || isDigit(next));
      return new JmesPathToken(TokenType.NAME, source.substring(start, at), start);
    } else if (first == '-' || isDigit(first)) {
      skip(JmesPathLexer::isDigit);
      return new JmesPathToken(TokenType.NUMBER, source.substring(start, at), start);
    } else if (first == '"') {
      return new JmesPathToken(TokenType.QUOTED_NAME, '"' + until('"') + '"', start);
    } else if (first == '`') {
      return new JmesPathToken(TokenType.JSON, until('`').replace("\\`", "`"), start);
    } else if (first == '\'') {
      return new JmesPathToken(TokenType.STRING, until('\'').replace("\\'", "'"), start);
    }
    for (TokenType symbol : TokenType.SYMBOLS) {
      if (source.startsWith(symbol.spelling, start)) {
        at = start + symbol.spelling.length();
        return new JmesPathToken(symbol, "", start);
      }
    }
    throw JmesPathException.syntax(
        "unknown character " + GoText.quote(Character.toString(source.codePointAt(start))), start);
  }

  /** In a raw string, a backslash escapes only the closing mark. */
  private String until(char mark) {
    int start = at;
    for (; at < source.length(); at++) {
      char next = source.charAt(at);
      if (next == mark) {
        return source.substring(start, at++);
      } else if (next == '\\' && (mark != '\'' || source.startsWith("'", at + 1))) {
        at++;
      }
    }
    throw JmesPathException.syntax("unclosed " + mark, start - 1);
  }

  private void skip(IntPredicate which) {
    while (at < source.length() && which.test(source.charAt(at))) {
      at++;
    }
  }

  private static boolean startsName(int next) {
    return (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z') || next == '_';
  }

  private static boolean isDigit(int next) {
    return next >= '0' && next <= '9';
  }
}
