package dev.fleetgate.policies.model.source;

import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the YAML that tools generate, several times faster than SnakeYAML: ASCII, in which each
 * scalar and each flow collection stands on one line. It gives up on anything else, and on every
 * mistake, so SnakeYAML alone decides what is valid.
 */
final class SimpleYaml {
  private static final int END = -1;
  private static final int MAX_DEPTH = 100;

  /** YAML allows a key 1,024 characters. */
  private static final int MAX_KEY_LENGTH = 1000;

  private static final int MAX_SHARED_SCALARS = 10_000;

  private static final class NotSimple extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotSimple() {
      super(null, null, false, false);
    }
  }

  private final String text;
  private final Map<String, String> keys = new HashMap<>();
  private final Map<String, Value> plainValues = new HashMap<>();
  private int at;
  private int line = 1;
  private int lineStart;

  /** The column of the next entry, or {@link #END} after a document. */
  private int indent;

  private SimpleYaml(String text) {
    this.text = text;
  }

  /** The documents that are not empty; null if the text is not simple. */
  static @Nullable List<SourceNode> parse(String text) {
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character > '~' || (character < ' ' && character != '\n')) {
        return null;
      }
    }
    try {
      return new SimpleYaml(text).documents();
    } catch (NotSimple other) {
      return null;
    }
  }

  private List<SourceNode> documents() {
    List<SourceNode> documents = new ArrayList<>();
    findEntry();
    while (at < text.length()) {
      if (indent == END) {
        at += "---".length();
        finishLine();
      } else {
        documents.add(block(line, 0));
        require(indent == END);
      }
    }
    return documents;
  }

  /** The text ends with any number of line breaks. */
  private char peek(int ahead) {
    return at + ahead < text.length() ? text.charAt(at + ahead) : '\n';
  }

  private boolean isBlank(int ahead) {
    return peek(ahead) == ' ' || peek(ahead) == '\n';
  }

  private boolean isAt(char indicator) {
    return peek(0) == indicator && isBlank(1);
  }

  private void skipSpaces() {
    while (peek(0) == ' ') {
      at++;
    }
  }

  /** Skips spaces, and says whether the line has at most a comment left. */
  private boolean isLineOver() {
    skipSpaces();
    return peek(0) == '\n' || (peek(0) == '#' && (at == lineStart || text.charAt(at - 1) == ' '));
  }

  private void finishLine() {
    require(isLineOver());
    findEntry();
  }

  private void findEntry() {
    while (at < text.length() && isLineOver()) {
      int end = text.indexOf('\n', at);
      at = end < 0 ? text.length() : end + 1;
      lineStart = at;
      line++;
    }
    require(at > lineStart || !text.startsWith("...", at));
    boolean isOver = at >= text.length() || (at == lineStart && text.startsWith("---", at));
    indent = isOver ? END : at - lineStart;
  }

  /** A node that starts here, and may go on in later lines. */
  private SourceNode block(int reported, int depth) {
    require(depth < MAX_DEPTH);
    int start = at;
    if (isAt('-')) {
      return sequence(reported, depth);
    } else if (peek(0) != '{' && peek(0) != '[') {
      scalarText(false);
      boolean isKey = isAt(':');
      at = start;
      if (isKey) {
        return mapping(reported, depth);
      }
    }
    SourceNode value = inline(reported, depth, false);
    finishLine();
    return value;
  }

  private SourceNode sequence(int reported, int depth) {
    int column = at - lineStart;
    List<SourceNode> items = new ArrayList<>();
    do {
      at++;
      require(!isLineOver());
      items.add(block(line, depth + 1));
      require(indent <= column);
    } while (indent == column && isAt('-'));
    return SourceNode.list(items, reported);
  }

  private SourceNode mapping(int reported, int depth) {
    int column = at - lineStart;
    Map<String, SourceNode> members = new LinkedHashMap<>();
    do {
      int keyLine = line;
      String key = key(false);
      SourceNode member;
      if (isLineOver()) {
        findEntry();
        boolean isNested = indent > column || (indent == column && isAt('-'));
        member = isNested ? block(keyLine, depth + 1) : SourceNode.scalar(NullValue.NULL, keyLine);
      } else {
        member = inline(keyLine, depth + 1, false);
        finishLine();
      }
      require(members.put(key, member) == null && indent <= column);
    } while (indent == column);
    return SourceNode.map(members, reported);
  }

  /** Reads the colon too. */
  private String key(boolean inFlow) {
    int start = at;
    boolean isJson = inFlow && peek(0) == '"';
    String key = scalarText(inFlow);
    require(isAt(':') || (isJson && peek(0) == ':'));
    require(at - start < MAX_KEY_LENGTH && !key.equals("<<"));
    at++;
    String shared = keys.size() < MAX_SHARED_SCALARS ? keys.putIfAbsent(key, key) : keys.get(key);
    return shared == null ? key : shared;
  }

  /** A node that ends in this line. */
  private SourceNode inline(int reported, int depth, boolean inFlow) {
    require(depth < MAX_DEPTH);
    char first = peek(0);
    if (first == '{') {
      Map<String, SourceNode> members = new LinkedHashMap<>();
      for (boolean more = open('}'); more; more = next('}')) {
        String key = key(true);
        skipSpaces();
        require(members.put(key, inline(line, depth + 1, true)) == null);
      }
      return SourceNode.map(members, reported);
    } else if (first == '[') {
      List<SourceNode> items = new ArrayList<>();
      for (boolean more = open(']'); more; more = next(']')) {
        items.add(inline(line, depth + 1, true));
      }
      return SourceNode.list(items, reported);
    }
    String scalar = scalarText(inFlow);
    boolean isQuoted = first == '"' || first == '\'';
    return SourceNode.scalar(isQuoted ? new StringValue(scalar) : resolve(scalar), reported);
  }

  private Value resolve(String plain) {
    Value value = plainValues.get(plain);
    if (value == null) {
      value = YamlScalars.resolve(plain);
      if (plainValues.size() < MAX_SHARED_SCALARS) {
        plainValues.put(plain, value);
      }
    }
    return value;
  }

  /** False if the flow collection is empty. */
  private boolean open(char closer) {
    at++;
    skipSpaces();
    boolean isEmpty = peek(0) == closer;
    at += isEmpty ? 1 : 0;
    return !isEmpty;
  }

  /** False after the flow collection's last entry. */
  private boolean next(char closer) {
    skipSpaces();
    char found = peek(0);
    require(found == ',' || found == closer);
    at++;
    if (found == ',') {
      skipSpaces();
    }
    return found == ',';
  }

  private String scalarText(boolean inFlow) {
    char first = peek(0);
    if (first == '"' || first == '\'') {
      return quoted(first);
    }
    require(first == '-' ? !isBlank(1) : "?:,[]{}#&*!|>%@`\n".indexOf(first) < 0);
    int start = at;
    int end = at;
    for (char next = first; next != '\n' && !isAt(':'); next = peek(0)) {
      if ((next == '#' && at > end) || (inFlow && ",[]{}".indexOf(next) >= 0)) {
        break;
      }
      require(!inFlow || (next != ':' && next != '?'));
      at++;
      end = next == ' ' ? end : at;
    }
    return text.substring(start, end);
  }

  private String quoted(char quote) {
    StringBuilder value = new StringBuilder();
    for (at++; peek(0) != quote || (quote == '\'' && peek(1) == quote); at++) {
      char next = peek(0);
      require(next != '\n');
      if (next == quote) {
        at++;
      } else if (next == '\\' && quote == '"') {
        at++;
        int escape = "\"\\nt".indexOf(peek(0));
        require(escape >= 0);
        next = "\"\\\n\t".charAt(escape);
      }
      value.append(next);
    }
    at++;
    return value.toString();
  }

  private static void require(boolean simple) {
    if (!simple) {
      throw new NotSimple();
    }
  }
}
