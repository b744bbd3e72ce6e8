package dev.fleetgate.policies.language.jmespath;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.TextSearch;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Makes text that matches a regular expression. */
final class RandomText {
  /** How often {@code *} and {@code +} repeat at most, as in Kyverno. */
  private static final int UNBOUNDED = 4096;

  private final String pattern;
  private final JmesPathArguments call;
  private final HashCode seed;
  private final RandomGenerator random = this::nextBits;
  private final StringBuilder out = new StringBuilder();
  private int at;
  private long draws;

  private RandomText(String pattern, JmesPathArguments call) {
    this.pattern = pattern;
    this.call = call;
    this.seed =
        Hashing.sha256().hashString(call.context().nextRandomSeed() + "\n" + pattern, UTF_8);
  }

  /**
   * A hash of a counter, since the text can be a password: one part of it must not tell another.
   */
  private long nextBits() {
    call.context().work(10);
    return Hashing.sha256().newHasher().putBytes(seed.asBytes()).putLong(draws++).hash().asLong();
  }

  static Value generate(JmesPathArguments call) {
    String pattern = call.parsed(0);
    if (pattern.isEmpty()) {
      throw call.error("no pattern provided");
    }
    // From here on the pattern is known to be valid.
    MatchingFunctions.regex(call, pattern);
    call.context().work(100);
    RandomText text = new RandomText(pattern, call);
    text.alternatives(0).run();
    return new StringValue(text.out.toString());
  }

  private Runnable alternatives(int depth) {
    call.context().descend(depth);
    List<List<Runnable>> choices = new ArrayList<>();
    do {
      List<Runnable> sequence = new ArrayList<>();
      while (at < pattern.length() && pattern.charAt(at) != '|' && pattern.charAt(at) != ')') {
        sequence.add(repeated(atom(depth)));
      }
      choices.add(sequence);
    } while (accept("|"));
    return () -> choices.get(random.nextInt(choices.size())).forEach(Runnable::run);
  }

  private Runnable atom(int depth) {
    int start = at;
    if (accept("^") || accept("$")) {
      return () -> {};
    } else if (accept("(?") || accept("\\Q")) {
      throw call.error("the pattern may not use Perl's extensions");
    } else if (accept("(")) {
      Runnable group = alternatives(depth + 1);
      accept(")");
      return group;
    } else if (accept("[")) {
      accept("^");
      do {
        skipCharacter();
      } while (at < pattern.length() && !accept("]"));
    } else if (pattern.charAt(at) == '.' || pattern.charAt(at) == '\\') {
      skipCharacter();
    } else {
      int literal = pattern.codePointAt(at);
      at += Character.charCount(literal);
      return () -> append(literal);
    }
    int[] members = members(pattern.substring(start, at));
    return () -> append(members[random.nextInt(members.length)]);
  }

  private void skipCharacter() {
    String end = pattern.startsWith("[:", at) ? ":]" : pattern.startsWith("\\x{", at) ? "}" : "";
    int found = end.isEmpty() ? -1 : TextSearch.first(pattern, end, at + 2, call.context());
    int length = pattern.startsWith("\\x", at) ? 4 : pattern.startsWith("\\", at) ? 2 : 1;
    at = Math.min(pattern.length(), found >= 0 ? found + end.length() : at + length);
  }

  /** Of a class: its visible ASCII characters, and those that it names. */
  private int[] members(String characterClass) {
    Regex regex = MatchingFunctions.regex(call, characterClass);
    call.context().allocateItems(128 + characterClass.length());
    int[] members =
        among(IntStream.concat(IntStream.range(' ', 0x7f), characterClass.codePoints()), regex);
    members = members.length > 0 ? members : among(IntStream.range(0, 0x100), regex);
    if (members.length == 0) {
      throw call.error("a part of the pattern matches no character");
    }
    return members;
  }

  private int[] among(IntStream candidates, Regex regex) {
    return candidates
        .distinct()
        .filter(
            point -> {
              call.context().work(5);
              return regex.matcher(Character.toString(point), call.context()).matches();
            })
        .toArray();
  }

  private Runnable repeated(Runnable atom) {
    int[] range =
        accept("?")
            ? new int[] {0, 1}
            : accept("*")
                ? new int[] {0, UNBOUNDED}
                : accept("+") ? new int[] {1, UNBOUNDED} : counts();
    if (range.length == 0) {
      return () -> {
        call.context().work(1);
        atom.run();
      };
    }
    accept("?");
    return () -> {
      int times = random.nextInt(range[0], Math.max(range[0], range[1]) + 1);
      call.context().work(1L + times);
      for (int i = 0; i < times; i++) {
        atom.run();
      }
    };
  }

  /** Reads {@code {n}}, {@code {n,}} or {@code {n,m}}. Any other brace is a literal. */
  private int[] counts() {
    String ahead = pattern.substring(at, Math.min(pattern.length(), at + "{1000,1000}".length()));
    if (!ahead.startsWith("{") || !ahead.matches("(?s)\\{\\d+(,\\d*)?}.*")) {
      return new int[0];
    }
    List<String> bounds = Splitter.on(',').splitToList(ahead.substring(1, ahead.indexOf('}')));
    at += ahead.indexOf('}') + 1;
    Integer most = Ints.tryParse(bounds.get(bounds.size() - 1));
    return new int[] {Integer.parseInt(bounds.get(0)), most == null ? UNBOUNDED : most};
  }

  private void append(int point) {
    call.context().allocate(2);
    out.appendCodePoint(point);
  }

  private boolean accept(String text) {
    boolean found = pattern.startsWith(text, at);
    at += found ? text.length() : 0;
    return found;
  }
}
