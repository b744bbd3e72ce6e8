package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A part of a policy whose strings and keys may hold {@code {{ }}} variables and {@code $( )}
 * references. References are resolved at load, and subtrees without variables are never copied.
 */
public final class VariableTemplate {
  private final Value document;
  private final Part root;
  private final ExpressionSummary summary;

  private VariableTemplate(Value document, Part root, ExpressionSummary summary) {
    this.document = document;
    this.root = root;
    this.summary = summary;
  }

  /**
   * Never throws: what is wrong fails when it is substituted. The document is the root of paths.
   */
  public static VariableTemplate compile(Value document) {
    Value resolved;
    try {
      resolved = DocumentReferences.resolve(document);
    } catch (VariableException unresolved) {
      Part failing =
          substitution -> {
            throw unresolved;
          };
      return new VariableTemplate(document, failing, ExpressionSummary.NONE);
    }
    List<TextTemplate> texts = new ArrayList<>();
    Part root = compile(resolved, DocumentPath.ROOT, texts);
    return new VariableTemplate(
        resolved, root, ExpressionSummary.sum(texts.stream().map(TextTemplate::summary).toList()));
  }

  public static VariableTemplate compile(String text) {
    return compile(new StringValue(text));
  }

  /** The result, if it is the same in every scope. */
  public @Nullable Value constant() {
    return root instanceof Fixed fixed ? fixed.value() : null;
  }

  /** Throws {@link VariableException}. A string that is one variable takes that value's type. */
  public Value substitute(RuleVariables variables) {
    if (root instanceof Fixed fixed) {
      return fixed.value();
    }
    try {
      return root.substitute(new Substitution(variables));
    } catch (JmesPathException failure) {
      throw VariableException.of("failed to substitute variables: ", failure);
    }
  }

  /** With its references resolved, and its variables in place. */
  public Value document() {
    return document;
  }

  public VariableReads reads() {
    return summary.reads();
  }

  /** What it uses that Fleetgate does not run. */
  public List<String> refusals() {
    return summary.refusals();
  }

  /** Of the expressions that cannot parse, whatever is substituted. */
  public List<String> syntaxErrors() {
    return summary.syntaxErrors();
  }

  ExpressionSummary summary() {
    return summary;
  }

  private static Part compile(Value value, DocumentPath path, List<TextTemplate> texts) {
    if (!holdsBraces(value)) {
      return new Fixed(value);
    } else if (value instanceof StringValue text) {
      return compile(text.value(), path, texts, false);
    }
    int before = texts.size();
    List<Part> keys = new ArrayList<>();
    List<Part> values = new ArrayList<>();
    if (value instanceof MapValue map) {
      for (int i = 0; i < map.size(); i++) {
        keys.add(compile(map.keyAt(i), path, texts, true));
        values.add(compile(map.valueAt(i), path.child(map.keyAt(i)), texts));
      }
    } else {
      for (Value item : value.items()) {
        values.add(compile(item, path.child(values.size()), texts));
      }
    }
    if (texts.size() == before) {
      return new Fixed(assemble(keys, values, part -> ((Fixed) part).value()));
    }
    return substitution -> {
      substitution.context().work(2L * values.size());
      return assemble(keys, values, part -> part.substitute(substitution));
    };
  }

  private static Part compile(
      String text, DocumentPath path, List<TextTemplate> texts, boolean key) {
    TextTemplate template = new TextTemplate(text, path);
    if (template.spans().isEmpty()) {
      return new Fixed(new StringValue(VariableSpan.unescape(text)));
    }
    texts.add(template);
    return key
        ? substitution -> new StringValue(substitution.key(template))
        : substitution -> substitution.value(template);
  }

  /** A list if there are no keys. */
  private static Value assemble(List<Part> keys, List<Part> values, Function<Part, Value> result) {
    if (keys.isEmpty()) {
      Value[] items = new Value[values.size()];
      Arrays.setAll(items, i -> result.apply(values.get(i)));
      return ListValue.of(items);
    }
    MapValue.Builder members = MapValue.builder();
    for (int i = 0; i < keys.size(); i++) {
      members.put(result.apply(keys.get(i)).text(), result.apply(values.get(i)));
    }
    return members.build();
  }

  private static boolean holdsBraces(Value value) {
    if (value instanceof MapValue map) {
      return map.keys().stream().anyMatch(key -> key.contains("{{") || holdsBraces(map.at(key)));
    }
    return value.text().contains("{{")
        || value.items().stream().anyMatch(VariableTemplate::holdsBraces);
  }

  private interface Part {
    Value substitute(Substitution substitution);
  }

  private record Fixed(Value value) implements Part {
    @Override
    public Value substitute(Substitution substitution) {
      return value;
    }
  }
}
