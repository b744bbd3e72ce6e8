package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.eval.RegoFrame;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.SingleValue;
import dev.fleetgate.policies.language.rego.syntax.InvalidSource;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the rules of one program share while it is compiled. */
final class ProgramTables {
  private static final long MAX_EFFORT = 20_000_000;

  /**
   * The code for a document node.
   *
   * @param depth how much stack it needs, with all that it calls
   */
  record Planned<T>(T code, int depth) {}

  final String externalRoot;
  final Set<String> hostFunctions;
  final List<HostUse> hostUses = new ArrayList<>();
  final DocumentTree tree = new DocumentTree();
  final List<ExternalUse> externalUses = new ArrayList<>();
  final Map<DocumentNode, Planned<RegoNode>> documents = new HashMap<>();
  final Map<DocumentNode, Planned<SingleValue>> functions = new HashMap<>();

  final Map<DocumentNode, CodeUses> uses = new HashMap<>();

  /** The functions that some {@code with} replaces, numbered. */
  final Map<Routine, Integer> replacedFunctions = new HashMap<>();

  /** Whether some {@code with} replaces a rule, which then cannot be taken for a constant. */
  boolean replacesRules;

  private final RegoMeter folding = new RegoMeter(Steps.atMost(2_000_000));
  private boolean folds = true;
  private long effort;
  private int anonymous;

  ProgramTables(String externalRoot, Set<String> hostFunctions) {
    this.hostFunctions = hostFunctions;
    this.externalRoot = externalRoot;
  }

  /** A number for a document that has no node in the tree. The tree must be complete. */
  int newDocument() {
    return tree.all.size() + anonymous++;
  }

  /** An index outlives an evaluation, so the code that makes its keys must never be replaced. */
  boolean allowsJoins() {
    return replacedFunctions.isEmpty() && !replacesRules;
  }

  int documentCount() {
    return tree.all.size() + anonymous;
  }

  /** Bounds the parts of compiling that are not linear in the source. */
  void spend(long amount, SourcePosition position) {
    effort += amount;
    if (effort > MAX_EFFORT) {
      throw new InvalidSource(position, "too complex to compile");
    }
  }

  /** A constant in place of the node, if its operands are constants and it is cheap enough. */
  RegoNode fold(RegoNode node, List<RegoNode> operands) {
    if (!folds || !operands.stream().allMatch(RegoNode.Constant.class::isInstance)) {
      return node;
    }
    try {
      Value value = RegoFrame.fold(node, 0, folding);
      return value == null ? node : new RegoNode.Constant(value);
    } catch (BudgetExceeded | Steps.Exhausted e) {
      folds = false;
      return node;
    }
  }
}
