package dev.fleetgate.policies.language.cel.library;

import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;

import dev.fleetgate.policies.language.cel.runtime.CelSizes;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.LimitExceeded;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.regex.InvalidRegex;
import dev.fleetgate.policies.support.regex.OversizedRegex;
import dev.fleetgate.policies.support.regex.Regex;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** {@code matches}, and Kubernetes' {@code find} and {@code findAll}. */
final class RegexLibrary {
  private RegexLibrary() {}

  static void define(Definitions library) {
    library.function("matches", STRING, STRING).runsWithRegex(RegexLibrary::matches);
    library
        .method("matches", STRING, STRING)
        .costs(RegexLibrary::cost)
        .runsWithRegex(RegexLibrary::matches);
    library
        .method("find", STRING, STRING)
        .returns(STRING)
        .costs(RegexLibrary::cost)
        .runsWithRegex(RegexLibrary::find);
    library
        .method("findAll", STRING, STRING)
        .returns(SignatureTypes.STRINGS)
        .costs(RegexLibrary::cost)
        .runsWithRegex((call, regex) -> findAll(call, regex, -1));
    library
        .method("findAll", STRING, STRING, INT)
        .returns(SignatureTypes.STRINGS)
        .costs(RegexLibrary::cost)
        .runsWithRegex((call, regex) -> findAll(call, regex, call.integer(2)));
  }

  static long cost(long textSize, long patternSize) {
    return CelSizes.traversalCost(1 + textSize) * ((patternSize + 3) / 4);
  }

  private static long cost(CallArguments call) {
    return cost(call.size(0), call.size(1));
  }

  private static Value matches(CallArguments call, Regex regex) {
    return BoolValue.of(regex.isFoundIn(call.text(0), call.meter()));
  }

  private static Value find(CallArguments call, Regex regex) {
    ListValue found = findAll(call, regex, 1);
    return found.size() == 0 ? new StringValue("") : found.get(0);
  }

  private static ListValue findAll(CallArguments call, Regex regex, long limit) {
    List<Value> found = new ArrayList<>();
    regex.forEachMatch(
        call.text(0),
        limit,
        call.meter(),
        match -> {
          call.meter().allocateText(match.end() - match.start());
          found.add(new StringValue(match.group()));
        });
    return ListValue.copyOf(found);
  }

  /** Turns the errors of compiling a pattern into CEL's errors. */
  static Regex withCelErrors(Supplier<Regex> compilation) {
    try {
      return compilation.get();
    } catch (InvalidRegex invalid) {
      throw new EvaluationException(Excerpts.shorten(invalid.reason()));
    } catch (OversizedRegex oversized) {
      throw new LimitExceeded(oversized.reason());
    }
  }
}
