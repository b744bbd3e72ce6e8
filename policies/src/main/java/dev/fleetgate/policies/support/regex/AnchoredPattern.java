package dev.fleetgate.policies.support.regex;

import dev.fleetgate.policies.support.budget.StepMeter;
import org.jspecify.annotations.Nullable;

/**
 * A short pattern such as {@code ^[0-9]+(\\.[0-9]+)?$}, as a Glushkov automaton whose states are
 * the bits of a long. It tests a text many times faster than RE2/J. It knows ASCII literals and
 * classes, groups, {@code |}, {@code ?}, {@code *} and {@code +}.
 */
final class AnchoredPattern {
  private static final int ASCII = 128;

  /** The state of having read a whole match. Each other bit is a literal or a class. */
  private static final long END = 1L << 63;

  /** What a part of the pattern can start and end with, and whether it can be empty. */
  private record Part(long first, long last, boolean optional) {}

  private final long[] accepting = new long[ASCII];
  private final long[] following = new long[Long.SIZE];
  private long start;

  private AnchoredPattern() {}

  /** The source must be valid for RE2. Null if it is not of this kind. */
  static @Nullable AnchoredPattern of(String source) {
    if (!source.startsWith("^") || !source.endsWith("$")) {
      return null;
    }
    AnchoredPattern pattern = new AnchoredPattern();
    Parser parser = pattern.new Parser(source);
    Part whole = parser.sequence();
    if (parser.unknown || parser.at != source.length() - 1) {
      return null;
    }
    pattern.start = pattern.concatenate(whole, new Part(END, END, false)).first();
    return pattern;
  }

  /** Pays for each character that it reads. */
  boolean matches(String text, int stepsPerCharacter, StepMeter meter) {
    long expected = start;
    for (int i = 0; i < text.length() && expected != 0; i++) {
      meter.work(stepsPerCharacter);
      char character = text.charAt(i);
      long read = character < ASCII ? expected & accepting[character] : 0;
      for (expected = 0; read != 0; read &= read - 1) {
        expected |= following[Long.numberOfTrailingZeros(read)];
      }
    }
    return (expected & END) != 0;
  }

  private Part concatenate(Part left, Part right) {
    link(left.last(), right.first());
    return new Part(
        left.optional() ? left.first() | right.first() : left.first(),
        right.optional() ? left.last() | right.last() : right.last(),
        left.optional() && right.optional());
  }

  private void link(long from, long to) {
    for (long rest = from; rest != 0; rest &= rest - 1) {
      following[Long.numberOfTrailingZeros(rest)] |= to;
    }
  }

  private final class Parser {
    private final String source;
    private int at = 1;
    private int states;

    /** Whether it has met something that only RE2/J knows. */
    private boolean unknown;

    Parser(String source) {
      this.source = source;
    }

    private char peek() {
      return at < source.length() ? source.charAt(at) : '$';
    }

    private boolean skip(String expected) {
      boolean found = source.startsWith(expected, at);
      at += found ? expected.length() : 0;
      return found;
    }

    private Part sequence() {
      Part whole = new Part(0, 0, true);
      while (!unknown && "|)$".indexOf(peek()) < 0) {
        whole = concatenate(whole, repeated(skip("(?:") || skip("(") ? group() : character()));
      }
      return whole;
    }

    private Part group() {
      Part any = sequence();
      while (skip("|")) {
        Part next = sequence();
        any =
            new Part(
                any.first() | next.first(),
                any.last() | next.last(),
                any.optional() || next.optional());
      }
      unknown |= !skip(")");
      return any;
    }

    private Part repeated(Part part) {
      boolean any = skip("*");
      boolean some = !any && skip("+");
      if (any || some) {
        link(part.last(), part.first());
      }
      return any || (!some && skip("?")) ? new Part(part.first(), part.last(), true) : part;
    }

    private Part character() {
      long state = 1L << states++;
      unknown |= state == END;
      if (!skip("[")) {
        unknown |= "^.?*+{}]".indexOf(peek()) >= 0;
        accept(state, false);
      } else {
        unknown |= "^]".indexOf(peek()) >= 0;
        while (!unknown && !skip("]")) {
          unknown |= peek() == '[';
          accept(state, true);
        }
      }
      return new Part(state, state, false);
    }

    private void accept(long state, boolean inClass) {
      boolean digit = skip("\\d");
      char low = digit ? '0' : literal();
      char high = digit ? '9' : low;
      if (inClass && !source.startsWith("-]", at) && skip("-")) {
        unknown |= digit;
        high = literal();
      }
      for (char each = low; !unknown && each <= high; each++) {
        accepting[each] |= state;
      }
    }

    private char literal() {
      boolean escaped = skip("\\");
      char character = peek();
      unknown |=
          at++ >= source.length()
              || character >= ASCII
              || (escaped && Character.isLetterOrDigit(character));
      return character;
    }
  }
}
