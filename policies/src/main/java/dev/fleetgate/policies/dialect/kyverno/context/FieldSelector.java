package dev.fleetgate.policies.dialect.kyverno.context;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A field selector, which is applied to the objects at hand. So it takes any field, where the API
 * server takes a few of each kind.
 */
record FieldSelector(List<FieldSelector.Comparison> comparisons) {
  private static final Pattern COMPARISON = Pattern.compile("(?s)([\\w.]++)(==?|!=)(.*)");

  /** The fields that the API server knows by another name than their path. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "Pod spec.host", "spec.nodeName",
          "Event source", "source.component",
          "Job status.successful", "status.succeeded");

  /** The fields that are no strings, and that an object omits if they have this value. */
  private static final Map<String, String> ZERO_VALUES =
      Map.of(
          "spec.unschedulable", "false",
          "spec.hostNetwork", "false",
          "status.replicas", "0",
          "status.succeeded", "0");

  record Comparison(String field, boolean equal, String value) {
    boolean holdsFor(Value object) {
      String path = ALIASES.getOrDefault(object.at("kind").text() + " " + field, field);
      Value found = object;
      for (String key : Splitter.on('.').split(path)) {
        found = found.at(key);
      }
      String text =
          found.isNull()
              ? ZERO_VALUES.getOrDefault(path, "")
              : found instanceof IntValue || found instanceof BoolValue
                  ? Json.text(found)
                  : found.text();
      return text.equals(value) == equal;
    }
  }

  /** Throws {@link ContextException}. */
  static FieldSelector parse(String text) {
    if (text.length() > SelectorSyntax.MAX_LENGTH) {
      throw ContextException.invalid(
          "a field selector may have at most " + SelectorSyntax.MAX_LENGTH + " characters");
    }
    List<Comparison> comparisons = new ArrayList<>();
    int start = 0;
    for (int at = 0; at <= text.length(); at++) {
      if (at + 1 < text.length() && text.charAt(at) == '\\') {
        at++;
      } else if (at == text.length() || text.charAt(at) == ',') {
        if (at > start) {
          comparisons.add(comparison(text.substring(start, at)));
        }
        start = at + 1;
      }
    }
    return new FieldSelector(List.copyOf(comparisons));
  }

  private static Comparison comparison(String text) {
    Matcher parts = COMPARISON.matcher(text);
    if (!parts.matches()) {
      throw ContextException.invalid(
          Excerpts.excerpt(text) + " is not a field selector such as spec.nodeName=a");
    }
    return new Comparison(
        parts.group(1),
        !parts.group(2).equals("!="),
        parts.group(3).replaceAll("\\\\([\\\\,=])", "$1"));
  }

  static String escape(String value) {
    return value.replaceAll("[\\\\,=]", "\\\\$0");
  }

  boolean matches(Value object) {
    return comparisons.stream().allMatch(comparison -> comparison.holdsFor(object));
  }
}
