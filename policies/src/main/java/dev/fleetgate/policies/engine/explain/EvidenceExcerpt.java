package dev.fleetgate.policies.engine.explain;

import dev.fleetgate.policies.engine.PolicyTrace;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.spi.policy.Evidence;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy's {@link Evidence}, bounded and without Secret data. */
record EvidenceExcerpt(List<MapValue> checks, List<MapValue> params) {
  static final EvidenceExcerpt NONE = new EvidenceExcerpt(List.of(), List.of());

  /** Makes the excerpts of one explanation, whose values share a number of characters. */
  static final class Factory {
    private final SecretRedactor redactor;
    private int charactersLeft = ExplanationLimits.EVIDENCE_CHARACTERS;

    Factory(SecretRedactor redactor) {
      this.redactor = redactor;
    }

    /** {@code reported} are the places of the policy's findings. */
    EvidenceExcerpt of(PolicyTrace trace, Set<Location> reported) {
      Evidence real = trace.evidence();
      if (!redactor.mayQuote(trace.source())) {
        return new EvidenceExcerpt(
            real.checks().stream().map(check -> check(check, check.values(), false)).toList(),
            real.params().entrySet().stream()
                .map(param -> param(param.getKey(), param.getValue()))
                .toList());
      }
      // That a further check failed would tell more about the data than the decision did.
      List<Evidence.FailedCheck> shown =
          real.checks().stream().filter(check -> reported.contains(check.location())).toList();
      Evidence masked = redactor.maskedEvidence(trace.source()).orElseGet(Evidence::new);
      return new EvidenceExcerpt(
          shown.stream().map(check -> check(check, valuesOf(check, masked), true)).toList(),
          real.params().keySet().stream()
              .map(name -> param(name, masked.params().get(name)))
              .toList());
    }

    private static @Nullable List<ReadLog.ValueRead> valuesOf(
        Evidence.FailedCheck check, Evidence masked) {
      return masked.checks().stream()
          .filter(
              again ->
                  again.location().equals(check.location())
                      && again.source().equals(check.source())
                      && again.param().equals(check.param()))
          .map(Evidence.FailedCheck::values)
          .findFirst()
          .orElse(null);
    }

    private MapValue check(
        Evidence.FailedCheck check, @Nullable List<ReadLog.ValueRead> values, boolean masked) {
      String source = Texts.cut(check.source().strip(), ExplanationLimits.SOURCE_LENGTH);
      charactersLeft -= source.length();
      MapValue.Builder json =
          MapValue.builder()
              .put("file", check.location().file())
              .put("line", check.location().line())
              .putUnlessEmpty("source", charactersLeft < 0 ? "" : source)
              .putUnlessEmpty("param", check.param());
      if (values == null) {
        return json.put("valuesWithheld", true).build();
      }
      List<ReadLog.ValueRead> kept = charactersLeft < 0 ? List.of() : ends(values);
      json.put("values", ListValue.from(kept, read -> value(read, masked)));
      return (kept.size() < values.size()
              ? json.put("moreValues", values.size() - kept.size())
              : json)
          .build();
    }

    /** A loop that stops at a violation reads the value that matters last. */
    private static List<ReadLog.ValueRead> ends(List<ReadLog.ValueRead> all) {
      int half = ExplanationLimits.VALUES_PER_CHECK / 2;
      return all.size() <= 2 * half
          ? all
          : Stream.concat(all.stream().limit(half), all.stream().skip(all.size() - half)).toList();
    }

    private MapValue value(ReadLog.ValueRead read, boolean masked) {
      String path = ExplanationLimits.cut(read.path());
      charactersLeft -= path.length();
      MapValue.Builder json = MapValue.builder().put("path", path);
      Value value = read.value();
      if (value == null) {
        return json.put("absent", true).build();
      }
      // An empty string is what a Secret's value is masked with.
      boolean blank = masked && value.equals(new StringValue(""));
      return with(json, blank ? null : value, ExplanationLimits.MAX_TEXT_LENGTH);
    }

    private MapValue param(String name, @Nullable Value value) {
      return with(MapValue.builder().put("name", name), value, charactersLeft / 2);
    }

    /** Adds the value, the start of its JSON if that is too long, or that it is withheld. */
    private MapValue with(MapValue.Builder json, @Nullable Value value, int maxLength) {
      String text = value == null ? null : textOf(value);
      if (value == null || text == null) {
        return json.put("withheld", true).build();
      }
      boolean whole = text.length() <= maxLength;
      charactersLeft -= whole ? text.length() : ExplanationLimits.MAX_TEXT_LENGTH;
      return (whole ? json.put("value", value) : json.put("excerpt", ExplanationLimits.cut(text)))
          .build();
    }

    private static @Nullable String textOf(Value value) {
      try {
        return Json.text(value);
      } catch (WithheldException partly) {
        return null;
      }
    }
  }

  /** For a terminal. The params are left out, as the values that were read of them are there. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (MapValue check : checks) {
      String param = check.at("param").text();
      lines.add(
          "check at "
              + check.at("file").text()
              + ":"
              + Json.text(check.at("line"))
              + (param.isEmpty() ? "" : ", with " + param));
      check.at("source").text().lines().forEach(line -> lines.add("  | " + line));
      check.at("values").items().forEach(read -> lines.add("  " + lineOf((MapValue) read)));
      if (!check.at("moreValues").isNull()) {
        lines.add("  and " + Json.text(check.at("moreValues")) + " more");
      }
    }
    return lines;
  }

  private static String lineOf(MapValue read) {
    String path = read.at("path").text();
    if (read.get("value") != null) {
      return path + " = " + Json.text(read.at("value"));
    } else if (read.get("excerpt") != null) {
      return path + " = " + read.at("excerpt").text();
    }
    return path + (read.get("absent") != null ? " is absent" : " is withheld");
  }
}
