package dev.fleetgate.policies.dialect.kyverno.variable;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A place in a template's document. */
record DocumentPath(@Nullable DocumentPath parent, String key) {
  static final DocumentPath ROOT = new DocumentPath(null, "");

  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  DocumentPath child(String name) {
    return new DocumentPath(this, name);
  }

  DocumentPath child(int index) {
    return child(Integer.toString(index));
  }

  private List<String> keys() {
    List<String> keys = new ArrayList<>();
    for (DocumentPath at = this; at.parent != null; at = at.parent) {
      keys.add(at.key);
    }
    Collections.reverse(keys);
    return keys;
  }

  /**
   * The expression that {@code @} stands for. Kyverno leaves out the first two keys, which it takes
   * for those of a rule, such as {@code mutate} and {@code patchStrategicMerge}.
   */
  String inObject() {
    List<String> keys = keys();
    StringBuilder expression = new StringBuilder("request.object");
    for (int i = keys.indexOf("foreach") + 3; i < keys.size(); i++) {
      String name = keys.get(i);
      expression.append(
          !name.isEmpty() && DIGIT.matchesAllOf(name)
              ? "[" + name + "]"
              : "." + Json.text(new StringValue(name)));
    }
    return expression.toString();
  }

  @Override
  public String toString() {
    return keys().stream()
        .map(name -> "/" + name.replace("/", "\\/"))
        .collect(Collectors.joining());
  }
}
