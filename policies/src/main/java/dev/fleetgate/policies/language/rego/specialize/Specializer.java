package dev.fleetgate.policies.language.rego.specialize;

import dev.fleetgate.policies.language.rego.eval.Composites;
import dev.fleetgate.policies.language.rego.eval.Conflict;
import dev.fleetgate.policies.language.rego.eval.Document;
import dev.fleetgate.policies.language.rego.eval.Memoized;
import dev.fleetgate.policies.language.rego.eval.RegoFrame;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import dev.fleetgate.policies.language.rego.eval.RegoQuery;
import dev.fleetgate.policies.language.rego.eval.SharedCall;
import dev.fleetgate.policies.language.rego.eval.SharedCode;
import dev.fleetgate.policies.language.rego.eval.SingleValue;
import dev.fleetgate.policies.language.rego.syntax.Term.Shape;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Specializes one program for one value of its parameters. */
public final class Specializer {
  /** In nodes read and written. It bounds the time and the size of the result. */
  private static final int MAX_EFFORT = 40_000;

  /** It bounds the memory of constants and patterns too. */
  private static final int MAX_FOLDING_STEPS = 50_000;

  private static final int MAX_DEPTH = 100;

  /**
   * A rule or function in its specialized form.
   *
   * @param checks how many steps its bodies have
   */
  record Variant(SharedCode code, boolean readsReview, int checks) {
    SharedCall call(List<RegoNode> arguments) {
      return new SharedCall(code, arguments, readsReview);
    }
  }

  final Value parameters;
  final RegoMeter meter;

  /** The plain program's whole input, which is built only where the code needs it whole. */
  final RegoNode input;

  private final Map<List<Object>, Variant> functions = new HashMap<>();
  private final Map<List<Object>, Optional<RegoNode>> rules = new HashMap<>();
  private int effort;
  private int depth;

  private Specializer(Value parameters, Steps steps) {
    this.meter = new RegoMeter(steps, MAX_FOLDING_STEPS);
    this.parameters = parameters;
    this.input =
        new Composites.Literal(
            Shape.OBJECT,
            List.of(
                new Constant(new StringValue(TermSpecializer.PARAMETERS)),
                new Constant(parameters),
                new Constant(new StringValue(TermSpecializer.REVIEW)),
                new RegoNode.Input()));
  }

  /**
   * Null if the program is too large or the steps run out, or if it needs more than its input: the
   * inventory, a fact or a {@code with}.
   */
  public static @Nullable SharedCode specialize(RegoQuery query, Value parameters, Steps steps) {
    Specializer program = new Specializer(parameters, steps);
    try {
      RegoNode entry =
          query.entry() instanceof Document document ? document.content() : query.entry();
      return program.share(entry, Map.of()).code();
    } catch (Unspecializable | BudgetExceeded | Steps.Exhausted unsuitable) {
      return null;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isInput(RegoNode node) {
    return node == input;
  }

  /** The value of a rule, or of a comprehension without outer variables. Null is undefined. */
  @Nullable RegoNode rule(Document document, Map<String, Value> wanted) {
    List<Object> key = List.of(document, wanted);
    Optional<RegoNode> known = rules.get(key);
    if (known == null) {
      Variant variant = share(document.content(), wanted);
      RegoNode call = variant.call(List.of());
      // An evaluation pays for a rule once, which is too little to count.
      known = Optional.ofNullable(variant.readsReview ? call : fold(call, 0, new DraftBody(1)));
      rules.put(key, known);
    }
    return known.orElse(null);
  }

  private Variant share(RegoNode content, Map<String, Value> wanted) {
    RegoNode code = content instanceof Memoized memoized ? memoized.code() : content;
    SlotScope scope = new SlotScope(this);
    DraftBody dropped = new DraftBody(1);
    RegoNode special =
        new RuleSpecializer(scope)
            .rule(code instanceof RegoNode.Framed framed ? framed.code() : code, wanted, dropped);
    return share(special, scope, dropped, 0);
  }

  private Variant share(RegoNode code, SlotScope scope, DraftBody dropped, int arity) {
    CodeSignature signature = CodeSignature.of(code, this);
    return new Variant(
        SharedCode.of(List.of(arity, signature.tokens()), scope.frameSize(), dropped.saved, code),
        signature.readsReview(),
        signature.checks());
  }

  /** A node that is computed once for each review, if it depends on nothing else. */
  RegoNode once(RegoNode node) {
    return CodeSignature.of(node, this).usesSlots()
        ? node
        : share(node, new SlotScope(this), new DraftBody(1), 0).call(List.of());
  }

  /** The function for these arguments. Those that are slots remain its arguments. */
  Variant function(SingleValue function, List<RegoNode> arguments) {
    SlotScope frame = new SlotScope(this);
    List<RegoNode> own = new ArrayList<>();
    arguments.forEach(argument -> own.add(argument instanceof Slot ? frame.newSlot() : argument));
    List<Object> key =
        List.of(
            function, CodeSignature.of(new Composites.Literal(Shape.ARRAY, own), this).tokens());
    Variant known = functions.get(key);
    if (known == null) {
      DraftBody dropped = new DraftBody(1);
      int arity = frame.frameSize();
      RegoNode code = new RuleSpecializer(frame.inlined(own)).single(function, dropped);
      known = share(code, frame, dropped, arity);
      functions.put(key, known);
    }
    return known;
  }

  /** Evaluates a node that depends on nothing, and charges the block. Null is undefined. */
  @Nullable RegoNode fold(RegoNode node, int slots, DraftBody out) {
    long before = meter.workDone();
    try {
      Value value = RegoFrame.fold(node, slots, meter);
      out.saved += meter.workDone() - before;
      return value == null ? null : new Constant(value);
    } catch (Conflict conflict) {
      // It is to show only if the node is reached.
      return node;
    }
  }

  /** Inlining and unrolling stop in time for the rest of the program to fit. */
  boolean mayGrow() {
    return effort < MAX_EFFORT / 2;
  }

  void spend() {
    meter.steps().take(1);
    if (++effort > MAX_EFFORT) {
      throw new Unspecializable();
    }
  }

  void descend() {
    if (++depth > MAX_DEPTH) {
      throw new Unspecializable();
    }
  }

  void ascend() {
    depth--;
  }
}
