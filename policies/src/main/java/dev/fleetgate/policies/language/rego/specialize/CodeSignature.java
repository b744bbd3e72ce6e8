package dev.fleetgate.policies.language.rego.specialize;

import dev.fleetgate.policies.language.rego.eval.BodyStep;
import dev.fleetgate.policies.language.rego.eval.BuiltinCall;
import dev.fleetgate.policies.language.rego.eval.Composites;
import dev.fleetgate.policies.language.rego.eval.Fields;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Constant;
import dev.fleetgate.policies.language.rego.eval.RegoNode.Slot;
import dev.fleetgate.policies.language.rego.eval.RuleBody;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition.Branch;
import dev.fleetgate.policies.language.rego.eval.Scan;
import dev.fleetgate.policies.language.rego.eval.SharedCall;
import dev.fleetgate.policies.language.rego.eval.SingleValue;
import dev.fleetgate.policies.language.rego.eval.SkippedMembers;
import dev.fleetgate.policies.language.rego.value.RegoHash;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Specialized code as a list that is equal only for code that does the same, and what it uses. */
final class CodeSignature {
  private final Specializer program;
  private final List<Object> tokens = new ArrayList<>();
  private int lowestSlot = Integer.MAX_VALUE;
  private boolean readsReview;
  private int checks;

  private CodeSignature(Specializer program) {
    this.program = program;
  }

  static CodeSignature of(RegoNode node, Specializer program) {
    CodeSignature signature = new CodeSignature(program);
    signature.node(node);
    return signature;
  }

  static CodeSignature ofStep(BodyStep step, Specializer program) {
    CodeSignature signature = new CodeSignature(program);
    signature.step(step);
    return signature;
  }

  List<Object> tokens() {
    return List.copyOf(tokens);
  }

  boolean readsReview() {
    return readsReview;
  }

  boolean usesSlots() {
    return lowestSlot != Integer.MAX_VALUE;
  }

  /** Whether it needs neither the review nor one of the first so many slots. */
  boolean isClosed(int outerSlots) {
    return !readsReview && lowestSlot >= outerSlots;
  }

  int checks() {
    return checks;
  }

  private void node(RegoNode node) {
    program.spend();
    tokens.add(node.getClass());
    if (node instanceof Constant constant) {
      value(constant.value());
    } else if (node instanceof RegoNode.Known known) {
      value(known.value());
    } else if (node instanceof Slot slot) {
      lowestSlot = Math.min(lowestSlot, slot.index());
      tokens.add(slot.index());
    } else if (node instanceof RegoNode.Input) {
      readsReview = true;
    } else if (node instanceof Fields fields) {
      tokens.add(fields.names());
      node(fields.base());
    } else if (node instanceof RegoNode.Index index) {
      nodes(List.of(index.collection(), index.key()));
    } else if (node instanceof SkippedMembers skipped) {
      node(skipped.collection());
    } else if (node instanceof BuiltinCall call) {
      tokens.add(call.name());
      nodes(call.arguments());
    } else if (node instanceof SharedCall call) {
      readsReview |= call.readsReview();
      tokens.add(call.code());
      nodes(call.arguments());
    } else {
      composite(node);
    }
  }

  private void composite(RegoNode node) {
    if (node instanceof Composites.Literal literal) {
      tokens.add(literal.shape());
      nodes(literal.parts());
    } else if (node instanceof Composites.Template template) {
      tokens.add(template.texts());
      nodes(template.parts());
    } else if (node instanceof Composites.Comprehension comprehension) {
      tokens.add(comprehension.shape());
      body(comprehension.body());
      nodes(comprehension.head());
    } else if (node instanceof Composites.SetRule set) {
      branches(set.branches());
    } else if (node instanceof Composites.ObjectRule object) {
      definitions(object.definitions());
    } else if (node instanceof SingleValue single) {
      RuleDefinition fallback = single.fallback();
      definitions(single.definitions());
      definitions(fallback == null ? List.of() : List.of(fallback));
    } else {
      throw new Unspecializable();
    }
  }

  private void value(Value value) {
    // This pays for hashing and comparing it as a token.
    RegoHash.of(value, program.meter);
    tokens.add(value);
  }

  private void nodes(List<RegoNode> nodes) {
    tokens.add(nodes.size());
    nodes.forEach(this::node);
  }

  private void definitions(List<RuleDefinition> definitions) {
    tokens.add(definitions.size());
    for (RuleDefinition definition : definitions) {
      tokens.add(definition.member());
      branches(definition.branches());
    }
  }

  private void branches(List<Branch> branches) {
    tokens.add(branches.size());
    for (Branch branch : branches) {
      body(branch.body());
      nodes(branch.keys());
      node(branch.result());
    }
  }

  private void bodies(List<RuleBody> bodies) {
    tokens.add(bodies.size());
    bodies.forEach(this::body);
  }

  private void body(RuleBody body) {
    tokens.add(body.saved());
    body.checks().forEach(this::step);
    if (body.fork() instanceof Scan scan) {
      checks++;
      Collections.addAll(tokens, Scan.class, scan.keySlot(), scan.valueSlot());
      node(scan.collection());
      body(scan.rest());
    } else if (body.fork() instanceof RuleBody.Alternatives alternatives) {
      tokens.add(RuleBody.Alternatives.class);
      bodies(alternatives.bodies());
    } else {
      tokens.add(RuleBody.class);
    }
  }

  private void step(BodyStep step) {
    checks++;
    tokens.add(step.getClass());
    if (step instanceof BodyStep.Bind bind) {
      tokens.add(bind.slot());
      node(bind.node());
    } else if (step instanceof BodyStep.Truth truth) {
      node(truth.node());
    } else if (step instanceof BodyStep.Equal equal) {
      nodes(List.of(equal.left(), equal.right()));
    } else if (step instanceof BodyStep.Sized sized) {
      Collections.addAll(tokens, sized.kind(), sized.size());
      node(sized.node());
    } else if (step instanceof BodyStep.Not not) {
      body(not.body());
    } else if (step instanceof BodyStep.Any any) {
      bodies(any.bodies());
    } else {
      BodyStep.Every every = (BodyStep.Every) step;
      Collections.addAll(tokens, every.keySlot(), every.valueSlot());
      node(every.domain());
      body(every.body());
    }
  }
}
