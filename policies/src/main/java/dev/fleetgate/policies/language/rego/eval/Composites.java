package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.syntax.Term.Shape;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.ObjectBuilder;
import dev.fleetgate.policies.language.rego.value.Printer;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The nodes that build arrays, sets, objects and template strings. */
public final class Composites {
  private Composites() {}

  /** An object's parts are its keys and values in turn, and of two equal keys the later wins. */
  public static final class Literal implements RegoNode {
    private final Shape shape;
    private final RegoNode[] parts;

    public Literal(Shape shape, List<RegoNode> parts) {
      this.shape = shape;
      this.parts = parts.toArray(new RegoNode[0]);
    }

    public Shape shape() {
      return shape;
    }

    public List<RegoNode> parts() {
      return List.of(parts);
    }

    @Override
    public @Nullable Value evaluate(RegoFrame frame) {
      Value[] values = new Value[parts.length];
      return frame.evaluate(parts, values) ? build(values, frame.meter) : null;
    }

    Value build(Value[] values, RegoMeter meter) {
      return switch (shape) {
        case ARRAY -> {
          meter.allocateItems(values.length);
          yield ListValue.of(values);
        }
        case SET -> SetValue.copyOf(Arrays.asList(values), meter);
        case OBJECT -> object(values, meter);
      };
    }

    private static Value object(Value[] values, RegoMeter meter) {
      ObjectBuilder object = new ObjectBuilder(meter);
      for (int i = 0; i < values.length; i += 2) {
        object.put(values[i], values[i + 1]);
      }
      return object.build();
    }
  }

  /** Its head is one node, or an object's key and value. */
  public record Comprehension(
      Shape shape, RuleBody body, List<RegoNode> head, SourcePosition position)
      implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return switch (shape) {
        case ARRAY -> array(head.get(0), frame);
        case SET -> {
          SetValue.Builder set = SetValue.builder(frame.meter);
          collect(body, head.get(0), frame, set);
          yield set.build();
        }
        case OBJECT -> object(head.get(0), head.get(1), frame);
      };
    }

    private Value array(RegoNode item, RegoFrame frame) {
      List<Value> items = new ArrayList<>();
      body.solve(
          frame,
          solved -> {
            solved.meter.allocate(Long.BYTES);
            items.add(solved.read(item));
            return false;
          });
      frame.meter.allocateItems(0);
      return ListValue.copyOf(items);
    }

    private Value object(RegoNode key, RegoNode value, RegoFrame frame) {
      ObjectBuilder object = new ObjectBuilder(frame.meter);
      if (body.solve(frame, solved -> !object.add(solved.read(key), solved.read(value)))) {
        throw new Conflict(Conflict.KEYS, position);
      }
      return object.build();
    }
  }

  /**
   * A rule that makes a set.
   *
   * @param ordered whether its solutions are known to come sorted and distinct
   */
  public record SetRule(List<Branch> branches, boolean ordered) implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      SetValue.Builder set = SetValue.builder(frame.meter);
      for (int i = 0; i < branches.size(); i++) {
        collect(branches.get(i).body(), branches.get(i).result(), frame, set);
      }
      return ordered ? set.buildOrdered() : set.build();
    }
  }

  /** A rule with a variable in its head's reference. */
  public record ObjectRule(List<RuleDefinition> definitions) implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return ObjectDraft.solve(definitions, frame);
    }
  }

  /** Each part is the set of the values that one expression has. */
  public record Template(List<String> texts, List<RegoNode> parts, SourcePosition position)
      implements RegoNode {
    @Override
    public Value evaluate(RegoFrame frame) {
      return join(part -> frame.read(parts.get(part)), frame.meter);
    }

    Value join(IntFunction<Value> sets, RegoMeter meter) {
      meter.allocateText(texts.get(0).length());
      StringBuilder text = new StringBuilder(texts.get(0));
      for (int i = 0; i < parts.size(); i++) {
        Members values = Members.of(sets.apply(i), meter);
        if (values.size() > 1) {
          throw new Conflict("template-strings must not produce multiple outputs", position);
        }
        String part = values.size() == 0 ? "<undefined>" : Printer.text(values.valueAt(0), meter);
        meter.allocate((long) part.length() + texts.get(i + 1).length());
        text.append(part).append(texts.get(i + 1));
      }
      return new StringValue(text.toString());
    }
  }

  private static void collect(
      RuleBody body, RegoNode member, RegoFrame frame, SetValue.Builder set) {
    body.solve(
        frame,
        solved -> {
          set.add(solved.read(member));
          return false;
        });
  }
}
