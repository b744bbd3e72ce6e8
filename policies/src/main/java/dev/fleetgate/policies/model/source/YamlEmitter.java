package dev.fleetgate.policies.model.source;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lines of YAML, with strings quoted and folded as Go's YAML library does it. */
public final class YamlEmitter {
  public static final int INDENT = 2;

  private static final CharMatcher BREAK = CharMatcher.anyOf("\r\n\u0085\u2028\u2029");

  private static final int WIDTH = 80;
  private static final int MAX_SIMPLE_KEY = 128;
  private static final CharMatcher PRINTABLE =
      CharMatcher.inRange(' ', '~')
          .or(CharMatcher.inRange((char) 0xa0, (char) 0xd7ff))
          .or(CharMatcher.inRange((char) 0xe000, (char) 0xfffd))
          .and(CharMatcher.noneOf("\ufeff\u2028\u2029"));
  private static final CharMatcher IN_BLOCK = PRINTABLE.or(CharMatcher.is('\n'));
  private static final String ESCAPED = "\0\u0007\b\t\n\u000b\f\r\u001b\"\\\u0085\u2028\u2029";
  private static final String ESCAPE_LETTERS = "0abtnvfre\"\\NLP";
  private static final Pattern NOT_PLAIN =
      Pattern.compile("^(?:---|\\.\\.\\.|[ #,\\[\\]{}&*!|>'\"%@`]|[-?](?: |$))|:(?: |$)| #| $");
  private static final Pattern SEXAGESIMAL =
      Pattern.compile("[-+]?\\d[\\d_]*+(?::[0-5]?\\d){1,100}(?:\\.[\\d_]*+)?");
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4})-(0?[1-9]|1[0-2])-(\\d\\d?)(?:[Tt]TIME(?:Z|[-+]\\d\\d:\\d\\d)| ++TIME)?"
              .replace("TIME", "(?:[01]?\\d|2[0-3]):[0-5]?\\d:[0-5]?\\d(?:[.,]\\d++)?"));

  private final Consumer<String> out;
  private int column;
  private boolean needsSpace;

  /** The text goes to {@code out} piece by piece. */
  public YamlEmitter(Consumer<String> out) {
    this.out = out;
  }

  public void finish() {
    startEntry(0, true);
  }

  /** Starts a mapping's entry. False if the key needed a line of its own. */
  public boolean key(String key, int indent, boolean onNewLine) {
    startEntry(indent, onNewLine);
    boolean simple = !BREAK.matchesAnyOf(key) && GoBytes.encode(key).length <= MAX_SIMPLE_KEY;
    if (!simple) {
      word("?");
    }
    string(key, indent + INDENT, simple);
    if (!simple) {
      startEntry(indent, true);
    }
    write(":");
    needsSpace = true;
    return simple;
  }

  public void startEntry(int indent, boolean onNewLine) {
    if (onNewLine && column > 0) {
      out.accept("\n");
      column = 0;
    }
    out.accept(" ".repeat(Math.max(0, indent - column)));
    column = indent;
    needsSpace = false;
  }

  public void word(String word) {
    write(needsSpace ? " " + word : word);
    needsSpace = true;
  }

  public void string(String source, int indent, boolean key) {
    String text = GoBytes.wellFormed(source);
    if (text.indexOf('\n') >= 0
        && IN_BLOCK.matchesAllOf(text)
        && !text.endsWith(" ")
        && !text.contains(" \n")) {
      block(text, indent);
    } else if (!PRINTABLE.matchesAllOf(text) || readsAsOtherType(text)) {
      fold("\"", escape(text), indent, key);
    } else if (NOT_PLAIN.matcher(text).find()) {
      fold("'", text.replace("'", "''"), indent, key);
    } else {
      fold("", text, indent, key);
    }
  }

  private static boolean readsAsOtherType(String text) {
    Matcher date = TIMESTAMP.matcher(text);
    return !(YamlScalars.resolve(text) instanceof StringValue)
        || YamlScalars.isNotFinite(text)
        || SEXAGESIMAL.matcher(text).matches()
        || (date.matches()
            && YearMonth.of(Integer.parseInt(date.group(1)), Integer.parseInt(date.group(2)))
                .isValidDay(Integer.parseInt(date.group(3))));
  }

  private void block(String text, int indent) {
    String indentHint = text.startsWith(" ") || text.startsWith("\n") ? "2" : "";
    String chomping =
        !text.endsWith("\n") ? "-" : text.length() == 1 || text.endsWith("\n\n") ? "+" : "";
    word("|" + indentHint + chomping);
    for (String line : Splitter.on('\n').split(text)) {
      out.accept("\n");
      column = 0;
      if (!line.isEmpty()) {
        startEntry(indent, false);
        write(line);
      }
    }
  }

  /** Past the width, the next lone space becomes a line break. */
  private void fold(String quote, String text, int indent, boolean key) {
    word(quote);
    int copied = 0;
    for (int at = text.indexOf(' ', 1);
        !key && at > 0 && at < text.length() - 1;
        at = text.indexOf(' ', at + 1)) {
      write(text.substring(copied, at));
      copied = at;
      boolean doubled = text.charAt(at + 1) == ' ';
      if (column > WIDTH && text.charAt(at - 1) != ' ' && (!doubled || quote.equals("\""))) {
        startEntry(indent, true);
        write(doubled ? "\\" : "");
        copied++;
      }
    }
    write(text.substring(copied) + quote);
  }

  private String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    text.codePoints()
        .forEach(
            point -> {
              int letter = ESCAPED.indexOf(point);
              if (letter >= 0) {
                escaped.append('\\').append(ESCAPE_LETTERS.charAt(letter));
              } else if (Character.isBmpCodePoint(point) && PRINTABLE.matches((char) point)) {
                escaped.append((char) point);
              } else {
                int digits = point <= 0xff ? 2 : point <= 0xffff ? 4 : 8;
                escaped.append(digits == 2 ? "\\x" : digits == 4 ? "\\u" : "\\U");
                escaped.append(Ascii.toUpperCase(HexFormat.of().toHexDigits(point, digits)));
              }
            });
    return escaped.toString();
  }

  private void write(String text) {
    out.accept(text);
    column += text.codePointCount(0, text.length());
  }

  /**
   * The order of a mapping's keys: letters come last, and runs of digits compare as numbers. It is
   * not quite transitive, which a tree tolerates and a sort does not.
   */
  public static int compareKeys(String left, String right) {
    int shared = Math.min(left.length(), right.length());
    int at = 0;
    boolean inNumber = false;
    while (at < shared && left.charAt(at) == right.charAt(at)) {
      char same = left.charAt(at++);
      inNumber = Character.isDigit(same) && (inNumber || same != '0');
    }
    if (at == shared) {
      return left.length() - right.length();
    }
    boolean leftLetter = Character.isLetter(left.charAt(at));
    boolean rightLetter = Character.isLetter(right.charAt(at));
    int order = Boolean.compare(leftLetter, rightLetter);
    if (!leftLetter && !rightLetter) {
      boolean carried = inNumber && (left.charAt(at) == '0' || right.charAt(at) == '0');
      order = Arrays.compare(digitsAt(left, at, carried), digitsAt(right, at, carried));
    }
    return order != 0 ? order : left.codePointAt(at) - right.codePointAt(at);
  }

  /** The value of the digits, and where they end. */
  private static long[] digitsAt(String text, int start, boolean carried) {
    long value = carried ? 1 : 0;
    int end = start;
    while (end < text.length() && Character.isDigit(text.charAt(end))) {
      value = value * 10 + text.charAt(end++) - '0';
    }
    return new long[] {value, end};
  }
}
