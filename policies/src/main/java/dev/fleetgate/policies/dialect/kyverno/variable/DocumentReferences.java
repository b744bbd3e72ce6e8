package dev.fleetgate.policies.dialect.kyverno.variable;

import com.google.common.base.CharMatcher;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoPaths;
import dev.fleetgate.policies.support.golang.GoText;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Replaces each {@code $(path)} with the string at that place in the same document. */
final class DocumentReferences {
  private static final Pattern REFERENCE = Pattern.compile("(^|[^\\\\])(\\$\\(.[^ ]*\\))");
  private static final Pattern ESCAPED = Pattern.compile("\\\\(\\$\\(.[^ )]*\\))");
  private static final Pattern ANCHOR = Pattern.compile("[+<=X^]?\\((.+)\\)");
  private static final List<String> OPERATORS = List.of(">=", "<=", ">", "<", "!");

  /** For the paths and the inserted texts of one document together. */
  private static final int MAX_CHARACTERS = 1 << 24;

  private final Value document;
  private final Map<String, Value> byPath = new HashMap<>();
  private long characters;

  private DocumentReferences(Value document) {
    this.document = document;
  }

  /** Throws {@link VariableException}. Gives the same instance if nothing is to be replaced. */
  static Value resolve(Value document) {
    return new DocumentReferences(document).resolveIn(document, DocumentPath.ROOT);
  }

  private Value resolveIn(Value value, DocumentPath path) {
    if (!holdsReference(value)) {
      return value;
    } else if (value instanceof ListValue list) {
      Value[] items = new Value[list.size()];
      Arrays.setAll(items, i -> resolveIn(list.get(i), path.child(i)));
      return ListValue.of(items);
    } else if (value instanceof MapValue map) {
      MapValue.Builder members = MapValue.builder();
      map.forEach(
          (key, member) -> members.put(resolveIn(key, path), resolveIn(member, path.child(key))));
      return members.build();
    }
    return new StringValue(resolveIn(value.text(), path));
  }

  private static boolean holdsReference(Value value) {
    if (value instanceof MapValue map) {
      return map.keys().stream().anyMatch(key -> key.contains("$(") || holdsReference(map.at(key)));
    }
    return value.text().contains("$(")
        || value.items().stream().anyMatch(DocumentReferences::holdsReference);
  }

  private String resolveIn(String text, DocumentPath path) {
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (Matcher found = REFERENCE.matcher(text); found.find(); copied = found.end()) {
      String target = target(found.group(2), path);
      count(target);
      out.append(text, copied, found.start(2)).append(target);
    }
    return ESCAPED.matcher(out.append(text, copied, text.length())).replaceAll("$1");
  }

  private String count(String text) {
    characters += text.length();
    if (characters > MAX_CHARACTERS) {
      throw VariableException.limit("references take more than " + MAX_CHARACTERS + " characters");
    }
    return text;
  }

  private String target(String reference, DocumentPath from) {
    String inner = CharMatcher.anyOf("$()").trimFrom(reference);
    String operator =
        OPERATORS.stream()
            .filter(each -> inner.length() > 1 && inner.startsWith(each))
            .findFirst()
            .orElse("");
    String path = inner.substring(operator.length());
    if (byPath.isEmpty()) {
      index(document, DocumentPath.ROOT);
    }
    Value found = byPath.get(path.startsWith("/") ? path : GoPaths.clean(count(from + "/" + path)));
    if (!path.isEmpty() && found instanceof StringValue text) {
      return operator + text.value();
    } else if (!operator.isEmpty() && found instanceof IntValue number) {
      return operator + number.value();
    } else if (!operator.isEmpty() && found instanceof DoubleValue number) {
      return operator + String.format(Locale.ROOT, "%f", number.value());
    }
    throw new VariableException(
        "failed to resolve %s at path %s: there is no string at that place"
            .formatted(Excerpts.shorten(reference), from));
  }

  /**
   * As in Kyverno, anchors do not count in a path, and the path of a map stands for a key of it.
   */
  private void index(Value value, DocumentPath path) {
    if (value instanceof ListValue list) {
      for (int i = 0; i < list.size(); i++) {
        index(list.get(i), path.child(i));
      }
    } else if (value instanceof MapValue map) {
      map.forEach(
          (key, member) -> {
            byPath.put(count(path.toString()), new StringValue(key));
            Matcher anchor = ANCHOR.matcher(GoText.trim(key));
            index(
                member, path.child(anchor.matches() && !key.contains("/") ? anchor.group(1) : key));
          });
    } else {
      byPath.put(count(path.toString()), value);
    }
  }
}
