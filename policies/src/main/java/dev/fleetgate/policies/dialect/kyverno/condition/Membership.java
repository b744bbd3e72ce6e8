package dev.fleetgate.policies.dialect.kyverno.condition;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.dialect.kyverno.pattern.GoFormat;
import dev.fleetgate.policies.dialect.kyverno.pattern.ScalarPattern;
import dev.fleetgate.policies.dialect.kyverno.pattern.TextPattern;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * The operators with {@code In} in their names. They compare texts, and their value is a list, or a
 * string that holds a glob, a range or a JSON list.
 */
final class Membership {
  private static final CharMatcher JSON_SPACE = CharMatcher.anyOf(" \t\r\n");

  private final ConditionOperator operator;
  private final Steps steps;

  /** {@code In} and {@code NotIn} know no ranges, and no globs if the key is a list. */
  private final boolean deprecated;

  private final boolean negated;

  Membership(ConditionOperator operator, Steps steps) {
    this.operator = operator;
    this.steps = steps;
    this.deprecated = operator == ConditionOperator.IN || operator == ConditionOperator.NOT_IN;
    this.negated =
        operator == ConditionOperator.NOT_IN
            || operator == ConditionOperator.ANY_NOT_IN
            || operator == ConditionOperator.ALL_NOT_IN;
  }

  boolean test(Value key, Value value) {
    if (key.isNull() || key instanceof MapValue) {
      return false;
    }
    return key instanceof ListValue ? testList(texts(key), value) : testOne(text(key), value);
  }

  private boolean testOne(String key, Value value) {
    if (value instanceof ListValue) {
      return matchesEitherWay(key, texts(value)) != negated;
    }
    if (!(value instanceof StringValue text)) {
      return false;
    } else if (Wildcard.matches(text.value(), key, steps::take)) {
      return !negated;
    } else if (isRange(text.value())) {
      return range(text.value()).test(key) != negated;
    }
    List<String> items = listIn(text.value());
    return items != null && items.contains(key) != negated;
  }

  private boolean testList(List<String> keys, Value value) {
    if (value instanceof StringValue text) {
      return testListInText(keys, text.value());
    } else if (value instanceof ListValue) {
      List<String> items = texts(value);
      return (!deprecated || value.items().stream().allMatch(StringValue.class::isInstance))
          && quantify(keys, among(items));
    }
    boolean takesScalar =
        operator == ConditionOperator.ANY_IN || operator == ConditionOperator.ANY_NOT_IN;
    return takesScalar
        && !value.isNull()
        && !(value instanceof MapValue)
        && quantify(keys, among(List.of(text(value))));
  }

  private boolean testListInText(List<String> keys, String value) {
    if (keys.size() == 1 && keys.get(0).equals(value)) {
      // Kyverno's NotIn holds here too.
      return deprecated || !negated;
    } else if (isRange(value)) {
      // What is not a number is neither inside nor outside, which only AnyNotIn notices.
      return operator == ConditionOperator.ANY_NOT_IN
          ? keys.stream().anyMatch(range(value.replaceFirst("-", "!-")))
          : quantify(keys, range(value));
    }
    List<String> items = listIn(value);
    return items != null && quantify(keys, among(items));
  }

  private boolean quantify(List<String> keys, Predicate<String> found) {
    boolean any =
        operator == ConditionOperator.ANY_IN
            || operator == ConditionOperator.ANY_NOT_IN
            || operator == ConditionOperator.NOT_IN;
    for (String key : keys) {
      if ((found.test(key) != negated) == any) {
        return any;
      }
    }
    return !any;
  }

  /** Plain texts are found by hashing, so that two long lists cost their sum. */
  private Predicate<String> among(List<String> items) {
    Set<String> exact = new HashSet<>(items);
    if (deprecated) {
      return exact::contains;
    }
    List<String> globs = items.stream().filter(Wildcard::isIn).toList();
    return key -> exact.contains(key) || matchesEitherWay(key, Wildcard.isIn(key) ? items : globs);
  }

  private boolean matchesEitherWay(String key, List<String> items) {
    Wildcard keyGlob = Wildcard.isIn(key) ? Wildcard.of(key) : null;
    for (String item : items) {
      if (Wildcard.matches(item, key, steps::take)
          || (keyGlob != null && keyGlob.matches(item, steps::take))) {
        return true;
      }
    }
    return false;
  }

  private boolean isRange(String text) {
    steps.take(text.length() / 4);
    return !deprecated && TextPattern.isRange(text);
  }

  private Predicate<String> range(String text) {
    ScalarPattern pattern = ScalarPattern.compile(new StringValue(text), steps);
    return key -> pattern.matches(new StringValue(key), steps);
  }

  /** The strings of a JSON list, or a text that is not JSON as one item. Null for other JSON. */
  private @Nullable List<String> listIn(String text) {
    Value json = json(text);
    if (json == null) {
      return deprecated ? null : List.of(text);
    }
    boolean strings =
        (json.isNull() || json instanceof ListValue)
            && json.items().stream().allMatch(item -> item instanceof StringValue || item.isNull());
    return strings ? json.items().stream().map(Value::text).toList() : null;
  }

  private @Nullable Value json(String text) {
    String trimmed = JSON_SPACE.trimFrom(text);
    boolean word = trimmed.equals("true") || trimmed.equals("false") || trimmed.equals("null");
    if (!word && (trimmed.isEmpty() || "[{\"-0123456789".indexOf(trimmed.charAt(0)) < 0)) {
      return null;
    }
    steps.take(100L + text.length());
    try {
      return Json.parse(trimmed);
    } catch (JacksonException notJson) {
      return null;
    }
  }

  private List<String> texts(Value list) {
    List<String> texts = new ArrayList<>();
    for (Value item : list.items()) {
      texts.add(text(item));
    }
    return texts;
  }

  private String text(Value value) {
    steps.take(3 + value.text().length() / 4);
    return GoFormat.sprint(value, steps);
  }
}
