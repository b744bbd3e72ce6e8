package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.OBJECT;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING;
import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING_OR_NUMBER;

import dev.fleetgate.policies.language.jmespath.JmesPathFunction.Trait;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.Wildcard;
import dev.fleetgate.policies.support.regex.InvalidRegex;
import dev.fleetgate.policies.support.regex.OversizedRegex;
import dev.fleetgate.policies.support.regex.Regex;
import dev.fleetgate.policies.support.regex.RegexReplacement;

/** Kyverno's functions of regular expressions, wildcards, labels and version ranges. */
final class MatchingFunctions {
  private MatchingFunctions() {}

  static void define(JmesPathFunctions table) {
    table.add(
        "regex_match",
        call ->
            BoolValue.of(
                regex(call, call.string(0)).matcher(spelled(call, 1), call.context()).find()),
        STRING,
        STRING_OR_NUMBER);
    table.add(
        "regex_replace_all",
        call ->
            new StringValue(
                RegexReplacement.expanding(
                    regex(call, call.string(0)),
                    spelled(call, 1),
                    spelled(call, 2),
                    call.context())),
        STRING,
        STRING_OR_NUMBER,
        STRING_OR_NUMBER);
    table.add(
        "regex_replace_all_literal",
        call ->
            new StringValue(
                RegexReplacement.literal(
                    regex(call, call.string(0)),
                    spelled(call, 1),
                    spelled(call, 2),
                    call.context())),
        STRING,
        STRING_OR_NUMBER,
        STRING_OR_NUMBER);
    table.add(
        "pattern_match",
        call -> BoolValue.of(Wildcard.matches(call.string(0), spelled(call, 1), call.context())),
        STRING,
        STRING_OR_NUMBER);
    table.add("label_match", MatchingFunctions::labelsMatch, OBJECT, OBJECT);
    table.add(
        "semver_compare",
        call -> BoolValue.of(VersionRange.includes(call.parsed(1), call.parsed(0), call)),
        STRING,
        STRING);
    table.add("random", Trait.CLOCK, RandomText::generate, STRING);
  }

  private static String spelled(JmesPathArguments call, int index) {
    return call.spelled(call.get(index));
  }

  static Regex regex(JmesPathArguments call, String source) {
    try {
      return Regex.cached(source, call.context());
    } catch (InvalidRegex invalid) {
      call.context().work(500);
      throw call.error("the regular expression is not valid");
    } catch (OversizedRegex oversized) {
      throw JmesPathException.limit(String.valueOf(oversized.getMessage()));
    }
  }

  private static Value labelsMatch(JmesPathArguments call) {
    MapValue wanted = call.object(0);
    for (int i = 0; i < wanted.size(); i++) {
      call.context().scan(wanted.keyAt(i).length());
      Value found = call.object(1).get(wanted.keyAt(i));
      if (found == null || !JmesPathValues.equal(wanted.valueAt(i), found, call.context())) {
        return BoolValue.FALSE;
      }
    }
    return BoolValue.TRUE;
  }
}
