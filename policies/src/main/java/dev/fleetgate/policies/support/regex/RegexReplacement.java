package dev.fleetgate.policies.support.regex;

import com.google.common.primitives.Ints;
import com.google.re2j.Matcher;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.Objects;
import java.util.function.Consumer;

/** Replaces all matches as Go does, and pays for the result as it grows. */
public final class RegexReplacement {
  private final StringBuilder out = new StringBuilder();
  private final ResourceMeter meter;
  private int copied;

  private RegexReplacement(ResourceMeter meter) {
    this.meter = meter;
    meter.allocateText(0);
  }

  /** With a template that may name groups. */
  public static String expanding(Regex regex, String text, String template, ResourceMeter meter) {
    RegexReplacement result = new RegexReplacement(meter);
    return result.replace(
        regex,
        text,
        match -> {
          meter.work(template.length());
          payForGroups(match, meter);
          result.expand(template, regex, match);
        });
  }

  public static String literal(Regex regex, String text, String replacement, ResourceMeter meter) {
    RegexReplacement result = new RegexReplacement(meter);
    return result.replace(regex, text, match -> result.add(replacement, 0, replacement.length()));
  }

  /** RE2/J matches again to find the groups. */
  public static void payForGroups(Matcher match, StepMeter meter) {
    long groups = match.groupCount();
    meter.work((1L + match.end() - match.start()) * groups * (1 + groups / 32) / 2);
  }

  private String replace(Regex regex, String text, Consumer<Matcher> addReplacement) {
    regex.forEachMatch(
        text,
        -1,
        meter,
        match -> {
          add(text, copied, match.start());
          addReplacement.accept(match);
          copied = match.end();
        });
    add(text, copied, text.length());
    return out.toString();
  }

  private void add(String source, int start, int end) {
    meter.allocate(end - start);
    out.append(source, start, end);
  }

  /** Fills in {@code $1}, {@code $name}, {@code ${name}} and {@code $$}. */
  private void expand(String template, Regex regex, Matcher match) {
    int at = 0;
    for (int mark = template.indexOf('$'); mark >= 0; mark = template.indexOf('$', at)) {
      add(template, at, mark);
      boolean braced = template.startsWith("{", mark + 1);
      int start = mark + (braced ? 2 : 1);
      int end = start;
      while (end < template.length()
          && (template.charAt(end) == '_'
              || Character.isLetterOrDigit(template.codePointAt(end)))) {
        end = template.offsetByCodePoints(end, 1);
      }
      if (end == start || (braced && !template.startsWith("}", end))) {
        add("$", 0, 1);
        at = mark + (template.startsWith("$", mark + 1) ? 2 : 1);
      } else {
        int group = groupNumber(template.substring(start, end), regex);
        if (group >= 0 && group <= match.groupCount()) {
          String found = Objects.requireNonNullElse(match.group(group), "");
          add(found, 0, found.length());
        }
        at = braced ? end + 1 : end;
      }
    }
    add(template, at, template.length());
  }

  private static int groupNumber(String name, Regex regex) {
    Integer number = Ints.tryParse(name);
    return number != null && number.toString().equals(name) ? number : regex.groupNamed(name);
  }
}
