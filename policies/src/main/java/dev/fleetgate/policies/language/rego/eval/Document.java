package dev.fleetgate.policies.language.rego.eval;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.ObjectBuilder;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rule, a package, or a comprehension that uses no variable from outside. It is computed at most
 * once in a context.
 */
public final class Document implements RegoNode {
  private final int number;
  private final RegoNode content;

  public Document(int number, RegoNode content) {
    this.number = number;
    this.content = content;
  }

  public static Document single(int number, SingleValue rule) {
    return new Document(number, new Framed(rule.slots, rule));
  }

  /** The content of a rule that makes a set. */
  public static RegoNode set(List<RuleDefinition> definitions) {
    List<Branch> branches = definitions.stream().map(each -> each.branches().get(0)).toList();
    return new Framed(RuleDefinition.slots(definitions), new Composites.SetRule(branches, false));
  }

  /** A rule with a variable in its head's reference. */
  public static Document object(int number, List<RuleDefinition> definitions) {
    RegoNode rule = new Composites.ObjectRule(definitions);
    return new Document(number, new Framed(RuleDefinition.slots(definitions), rule));
  }

  /** A package, or a prefix that heads share: the object of those children that are defined. */
  public static Document parent(int number, Map<Value, RegoNode> children) {
    return new Document(
        number,
        frame -> {
          ObjectBuilder object = new ObjectBuilder(frame.meter);
          Value added = frame.context.added(number);
          if (added != null) {
            object.putAll(added);
          }
          frame.meter.work(children.size());
          for (Map.Entry<Value, RegoNode> child : children.entrySet()) {
            Value value = child.getValue().evaluate(frame);
            if (value != null) {
              object.put(child.getKey(), value);
            }
          }
          return object.build();
        });
  }

  public RegoNode content() {
    return content;
  }

  @Override
  public @Nullable Value evaluate(RegoFrame frame) {
    Value value = memoized(frame);
    if (value instanceof ObjectDraft.Conflicted conflicted) {
      throw conflicted.conflict();
    }
    return value;
  }

  /** {@code document[key]}, which a conflict at another key does not disturb. */
  public record Member(Document document, RegoNode key) implements RegoNode {
    @Override
    public @Nullable Value evaluate(RegoFrame frame) {
      Value wanted = key.evaluate(frame);
      Value value = wanted == null ? null : document.memoized(frame);
      if (wanted == null || value == null) {
        return null;
      }
      return value instanceof ObjectDraft.Conflicted conflicted
          ? conflicted.get(wanted, frame.meter)
          : Members.get(value, wanted, frame.meter);
    }
  }

  private @Nullable Value memoized(RegoFrame frame) {
    Value known = frame.context.memo[number];
    if (known == null) {
      known = requireNonNullElse(content.evaluate(frame), EvalContext.UNDEFINED);
      frame.context.memo[number] = known;
    }
    return EvalContext.defined(known);
  }
}
