package dev.fleetgate.policies.model.match;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** A Kubernetes label selector. With no requirements it matches everything. */
public record LabelSelector(List<Requirement> requirements) {
  public static final LabelSelector EVERYTHING = new LabelSelector(List.of());

  public enum Operator {
    IN,
    NOT_IN,
    EXISTS,
    DOES_NOT_EXIST
  }

  public record Requirement(String key, Operator operator, List<String> values) {
    boolean matches(Value labels) {
      return accepts(labels.at(key));
    }

    private boolean accepts(Value label) {
      return switch (operator) {
        case IN -> !label.isNull() && values.contains(label.text());
        case NOT_IN -> label.isNull() || !values.contains(label.text());
        case EXISTS -> !label.isNull();
        case DOES_NOT_EXIST -> label.isNull();
      };
    }

    String query() {
      return switch (operator) {
        case IN ->
            values.size() == 1
                ? key + "=" + values.get(0)
                : key + " in (" + String.join(",", values) + ")";
        case NOT_IN ->
            values.size() == 1
                ? key + "!=" + values.get(0)
                : key + " notin (" + String.join(",", values) + ")";
        case EXISTS -> key;
        case DOES_NOT_EXIST -> "!" + key;
      };
    }
  }

  public static LabelSelector read(Field field) {
    return read(field, (key, value) -> false);
  }

  /**
   * Without the labels that the caller tests itself.
   *
   * @param takes is offered each of {@code matchLabels}, and says whether the caller tests it
   *     itself
   */
  public static LabelSelector read(Field field, BiPredicate<String, String> takes) {
    field.keys("matchLabels", "matchExpressions");
    List<Requirement> requirements = new ArrayList<>();
    field
        .get("matchLabels")
        .forEachMember(
            (key, value) -> {
              if (!takes.test(key, value.value().text())) {
                requirements.add(
                    new Requirement(key(key, value), Operator.IN, List.of(value(value))));
              }
            });
    field.get("matchExpressions").list().forEach(each -> requirements.add(requirement(each)));
    return new LabelSelector(List.copyOf(requirements));
  }

  private static Requirement requirement(Field expression) {
    expression.keys("key", "operator", "values");
    Operator operator =
        expression.get("operator").required().choice(CaseFormat.UPPER_CAMEL, Operator.IN);
    Field values = expression.get("values");
    List<String> listed = values.list().stream().map(LabelSelector::value).toList();
    if (listed.isEmpty() == (operator == Operator.IN || operator == Operator.NOT_IN)) {
      values.error("In and NotIn need values; Exists and DoesNotExist take none");
    }
    Field key = expression.get("key");
    return new Requirement(key(key.string(), key), operator, listed);
  }

  private static String key(String key, Field place) {
    if (!KubernetesNames.isQualifiedName(key)) {
      place.error("\"" + key + "\" is not a valid label key");
    }
    return key;
  }

  private static String value(Field field) {
    if (!KubernetesNames.isLabelValue(field.string())) {
      field.error("\"" + field.string() + "\" is not a valid label value");
    }
    return field.string();
  }

  /** False if no Namespace of this name can match, whatever its other labels. */
  public boolean mayMatchNamespace(String name) {
    for (Requirement requirement : requirements) {
      if (requirement.key.equals(StoredObjects.NAME_LABEL)
          && !requirement.accepts(new StringValue(name))) {
        return false;
      }
    }
    return true;
  }

  /** Whether a Namespace's name does not decide the match, so that its labels must be read. */
  public boolean needsLabelsOf(String namespace) {
    for (Requirement requirement : requirements) {
      if (!requirement.key.equals(StoredObjects.NAME_LABEL)) {
        return mayMatchNamespace(namespace);
      }
    }
    return false;
  }

  public boolean isEmpty() {
    return requirements.isEmpty();
  }

  public boolean matches(Value labels) {
    for (Requirement requirement : requirements) {
      if (!requirement.matches(labels)) {
        return false;
      }
    }
    return true;
  }

  /** In the syntax of the API's {@code labelSelector} parameter. */
  public String query() {
    return requirements.stream().map(Requirement::query).collect(Collectors.joining(","));
  }
}
