package dev.fleetgate.policies.language.rego.builtin;

import com.google.common.base.Ascii;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.regex.Regex;
import dev.fleetgate.policies.support.regex.RegexReplacement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;

/** {@code regex.*}. */
final class Regexes {
  private Regexes() {}

  static void define(BuiltinTable table) {
    define(table, "regex.match", 2, 0, Regexes::match);
    define(table, "re_match", 2, 0, Regexes::match);
    define(table, "regex.split", 2, 0, Regexes::split);
    define(table, "regex.replace", 3, 1, Regexes::replace);
    define(table, "regex.find_n", 3, 0, findAll((match, meter) -> group(match, 0, meter)));
    define(table, "regex.find_all_string_submatch_n", 3, 0, findAll(Regexes::groups));
    table.put(
        "regex.template_match",
        new PatternFunction(4, List.of(0, 2, 3), Regexes::template, Regexes::match));
    table.addTest(
        "regex.is_valid", (text, meter) -> PatternFunction.compile(Operands.string(text), meter));
  }

  private static void define(
      BuiltinTable table, String name, int arity, int position, PatternFunction.Search search) {
    table.put(
        name,
        new PatternFunction(
            arity, List.of(position), (all, meter) -> Operands.string(all[position]), search));
  }

  private static Value match(Regex regex, Value[] arguments, RegoMeter meter) {
    return BoolValue.of(regex.isFoundIn(Operands.string(arguments[1]), meter));
  }

  private static PatternFunction.Search findAll(BiFunction<Matcher, RegoMeter, Value> result) {
    return (regex, arguments, meter) -> {
      List<Value> found = new ArrayList<>();
      String text = Operands.string(arguments[1]);
      regex.forEachMatch(
          text,
          Operands.integer(arguments[2]),
          meter,
          match -> found.add(result.apply(match, meter)));
      return Results.array(found, meter);
    };
  }

  private static Value group(Matcher match, int group, RegoMeter meter) {
    return Results.text(Objects.requireNonNullElse(match.group(group), ""), meter);
  }

  private static Value groups(Matcher match, RegoMeter meter) {
    Value[] groups = new Value[match.groupCount() + 1];
    meter.allocateItems(groups.length);
    RegexReplacement.payForGroups(match, meter);
    Arrays.setAll(groups, i -> group(match, i, meter));
    return ListValue.of(groups);
  }

  /** To find the groups RE2/J matches again, copying all their positions as it goes. */

  /** An empty match at either end of the text splits nothing off. */
  private static Value split(Regex regex, Value[] arguments, RegoMeter meter) {
    String text = Operands.string(arguments[1]);
    if (text.isEmpty() && !arguments[0].text().isEmpty()) {
      return ListValue.of(arguments[1]);
    }
    List<Value> parts = new ArrayList<>();
    int[] last = {0, 0};
    regex.forEachMatch(
        text,
        -1,
        meter,
        match -> {
          if (match.end() > 0) {
            parts.add(Results.substring(text, last[1], match.start(), meter));
          }
          last[0] = match.start();
          last[1] = match.end();
        });
    if (last[0] < text.length()) {
      parts.add(Results.substring(text, last[1], text.length(), meter));
    }
    return Results.array(parts, meter);
  }

  private static Value replace(Regex regex, Value[] arguments, RegoMeter meter) {
    String text = Operands.string(arguments[0]);
    String template = Operands.string(arguments[2]);
    return new StringValue(RegexReplacement.expanding(regex, text, template, meter));
  }

  /** The text between the outermost delimiters is a pattern, and the rest is literal. */
  private static String template(Value[] arguments, RegoMeter meter) {
    String template = Operands.parsed(arguments[0], meter);
    char open = delimiter(arguments[2]);
    char close = delimiter(arguments[3]);
    MeteredOutput pattern = new MeteredOutput(meter).add('^');
    int level = 0;
    int start = 0;
    for (int at = 0; at < template.length(); at++) {
      char character = template.charAt(at);
      if (character == open && ++level == 1) {
        pattern.add(Pattern.quote(template.substring(start, at)));
        start = at + 1;
      } else if (character != open && character == close && --level == 0) {
        String part = template.substring(start, at);
        PatternFunction.compile("^" + part + "$", meter);
        pattern.add('(').add(part).add(')');
        start = at + 1;
      }
      Undefined.unless(level >= 0);
    }
    Undefined.unless(level == 0);
    return pattern.add(Pattern.quote(template.substring(start))).add('$').toValue().value();
  }

  private static char delimiter(Value value) {
    String text = Operands.string(value);
    Undefined.unless(text.length() == 1 && text.charAt(0) <= Ascii.MAX);
    return text.charAt(0);
  }
}
