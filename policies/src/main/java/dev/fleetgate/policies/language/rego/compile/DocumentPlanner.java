package dev.fleetgate.policies.language.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.compile.ProgramTables.Planned;
import dev.fleetgate.policies.language.rego.eval.Document;
import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RuleDefinition;
import dev.fleetgate.policies.language.rego.eval.SingleValue;
import dev.fleetgate.policies.language.rego.syntax.RuleSyntax;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Resolves the definitions of one document node, and later makes its document or function. */
final class DocumentPlanner {
  record Resolved(RuleSyntax rule, List<Resolver.Resolved> branches) {}

  private final DocumentNode node;
  private final ProgramTables tables;
  private final List<Resolved> resolved = new ArrayList<>();
  private final List<RuleDefinition> definitions = new ArrayList<>();
  private int depth;

  DocumentPlanner(DocumentNode node, ProgramTables tables) {
    this.node = node;
    this.tables = tables;
    if (node.entries.isEmpty()) {
      node.children.values().stream()
          .filter(child -> !child.isFunction())
          .forEach(node.dependencies::add);
    }
  }

  void resolve(DocumentNode.Entry entry) {
    resolved.add(
        new Resolved(
            entry.rule(),
            entry.rule().branches().stream()
                .map(branch -> Resolver.resolve(node, entry, branch, tables))
                .toList()));
  }

  /** Its dependencies must have been planned. A definition with an error is left out. */
  void plan(Consumer<Runnable> attempt) {
    tables.uses.put(node, CodeUses.of(node, resolved, tables));
    List<RuleDefinition> defaults = new ArrayList<>();
    for (Resolved next : resolved) {
      attempt.accept(
          () -> (next.rule().isDefault() ? defaults : definitions).add(definition(next)));
    }
    RuleDefinition fallback = defaults.isEmpty() ? null : defaults.get(0);
    if (node.isCallable()) {
      tables.functions.put(
          node, new Planned<>(new SingleValue(definitions, fallback, true), depth));
    }
    if (!node.isFunction()) {
      RegoNode document = document(fallback);
      tables.documents.put(node, new Planned<>(document, depth));
    }
  }

  List<Resolved> resolved() {
    return resolved;
  }

  /** The set or object of just some definitions, by their positions, once they are planned. */
  RegoNode collectionOf(IntPredicate kept) {
    return collection(
        IntStream.range(0, definitions.size()).filter(kept).mapToObj(definitions::get).toList());
  }

  /** As {@link #collectionOf}, for one definition. */
  RegoNode alone(int position) {
    return collection(List.of(definitions.get(position)));
  }

  private RegoNode collection(List<RuleDefinition> some) {
    return node.keyed
        ? Document.object(node.number, some)
        : new Document(node.number, Document.set(some));
  }

  private RegoNode document(@Nullable RuleDefinition fallback) {
    if (node.entries.isEmpty()) {
      return parent();
    } else if (node.keyed) {
      return Document.object(node.number, definitions);
    } else if (node.entries.get(0).rule().kind() == RuleSyntax.Kind.MEMBER) {
      CodeFingerprint fingerprint = new CodeFingerprint(tables);
      for (Resolved definition : resolved) {
        definition.branches().forEach(branch -> fingerprint.addRule(branch.body(), branch.head()));
      }
      return new Document(node.number, fingerprint.reusing(Document.set(definitions)));
    }
    if (definitions.size() == 1 && !tables.replacesRules) {
      RuleDefinition.Branch only = definitions.get(0).branches().get(0);
      if (only.body().isEmpty() && only.result() instanceof RegoNode.Constant constant) {
        return constant;
      }
    }
    return Document.single(node.number, new SingleValue(definitions, fallback, false));
  }

  private RegoNode parent() {
    Map<Value, RegoNode> children = new LinkedHashMap<>();
    node.children.forEach(
        (key, child) -> {
          if (!child.isFunction()) {
            Planned<RegoNode> planned = requireNonNull(tables.documents.get(child));
            children.put(key, planned.code());
            depth = Math.max(depth, planned.depth() + 1);
          }
        });
    return Document.parent(node.number, children);
  }

  private RuleDefinition definition(Resolved definition) {
    List<RuleDefinition.Branch> branches = new ArrayList<>();
    for (Resolver.Resolved branch : definition.branches()) {
      Planned<RuleDefinition.Branch> planned = BodyPlanner.plan(branch, node.arity(), tables);
      branches.add(planned.code());
      depth = Math.max(depth, planned.depth());
    }
    RuleSyntax rule = definition.rule();
    return new RuleDefinition(
        rule.position(), rule.kind() == RuleSyntax.Kind.MEMBER, List.copyOf(branches));
  }
}
