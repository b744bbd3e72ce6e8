package dev.fleetgate.policies.dialect.kyverno.context;

import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.match.LabelQuery;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.Excerpts;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads a label selector in the syntax of a query. Throws {@link ContextException}. */
final class SelectorSyntax {
  static final int MAX_LENGTH = 8192;

  private SelectorSyntax() {}

  static LabelSelector parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw ContextException.invalid(
          "a label selector may have at most " + MAX_LENGTH + " characters");
    }
    LabelSelector selector = LabelQuery.parse(text).orElseThrow(() -> unreadable(text));
    selector.requirements().forEach(each -> checked(each.key(), each.operator(), each.values()));
    return selector;
  }

  static LabelSelector ofLabels(Map<String, String> labels) {
    return new LabelSelector(
        new TreeMap<>(labels)
            .entrySet().stream()
                .map(
                    label ->
                        checked(
                            label.getKey(), LabelSelector.Operator.IN, List.of(label.getValue())))
                .toList());
  }

  /** No object has a label that is not valid, and the API server refuses to look for one. */
  private static LabelSelector.Requirement checked(
      String key, LabelSelector.Operator operator, List<String> values) {
    if (!KubernetesNames.isQualifiedName(key)) {
      throw ContextException.absent(Excerpts.excerpt(key) + " is not a valid label key");
    }
    for (String value : values) {
      if (!KubernetesNames.isLabelValue(value)) {
        throw ContextException.absent(Excerpts.excerpt(value) + " is not a valid label value");
      }
    }
    return new LabelSelector.Requirement(key, operator, values);
  }

  private static ContextException unreadable(String text) {
    return ContextException.invalid(
        Excerpts.excerpt(text) + " is not a label selector of =, !=, in, notin, keys and !keys");
  }
}
