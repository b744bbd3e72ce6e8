package dev.fleetgate.policies.language.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.eval.RegoNode;
import dev.fleetgate.policies.language.rego.eval.RegoQuery;
import dev.fleetgate.policies.language.rego.syntax.InvalidSource;
import dev.fleetgate.policies.language.rego.syntax.ModuleParser;
import dev.fleetgate.policies.language.rego.syntax.RuleSyntax;
import dev.fleetgate.policies.language.rego.syntax.SourceModule;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compiles one program. Each stage reports all it can, and runs only if those before it passed. */
public final class Compiler {
  private final ProgramTables tables;
  private final List<InvalidSource> errors = new ArrayList<>();
  private final List<SourceModule> modules = new ArrayList<>();
  private final Map<DocumentNode, DocumentPlanner> planners = new HashMap<>();
  private List<List<String>> readPaths = List.of();

  public Compiler(String externalRoot, Set<String> hostFunctions) {
    this.tables = new ProgramTables(externalRoot, hostFunctions);
  }

  /** The first source is the main module. Null if there are {@link #errors}. */
  public @Nullable EntryRule compile(List<String> sources, boolean v1, String entryRule) {
    stage(() -> parse(sources, v1));
    stage(this::buildTree);
    stage(this::resolve);
    stage(this::plan);
    if (!errors.isEmpty()) {
      return null;
    }
    DocumentNode entry = tables.tree.main.children.get(new StringValue(entryRule));
    ProgramTables.Planned<RegoNode> document = tables.documents.get(entry);
    if (entry == null || document == null) {
      SourcePosition position = entry == null ? modules.get(0).position() : entry.position;
      String problem = entry == null ? " is missing" : " must not be a function";
      errors.add(new InvalidSource(position, "the rule " + entryRule + problem));
      return null;
    }
    RegoQuery query =
        new RegoQuery(document.code(), tables.externalUses.size(), tables.documentCount());
    readPaths = ReadPaths.of(entry, planners, tables);
    return EntryRule.of(query, entry, planners);
  }

  public List<InvalidSource> errors() {
    return errors;
  }

  /** By the numbers that the query reads them with. */
  public List<ExternalUse> externalUses() {
    return tables.externalUses;
  }

  public List<HostUse> hostUses() {
    return tables.hostUses;
  }

  /** See {@link ReadPaths}. */
  public List<List<String>> readPaths() {
    return readPaths;
  }

  private void parse(List<String> sources, boolean v1) {
    for (int i = 0; i < sources.size(); i++) {
      int module = i;
      attempt(() -> modules.add(ModuleParser.parse(sources.get(module), module, v1)));
    }
  }

  private void buildTree() {
    DocumentTree tree = tables.tree;
    Map<DocumentNode, Set<String>> ruleNames = new HashMap<>();
    List<ModuleNamespace> namespaces = new ArrayList<>();
    for (SourceModule module : modules) {
      DocumentNode packageNode = tree.packageOf(module);
      Set<String> names = ruleNames.computeIfAbsent(packageNode, absent -> new HashSet<>());
      namespaces.add(new ModuleNamespace(module, packageNode, names, tables));
      for (RuleSyntax rule : module.rules()) {
        if (module.strict() && ModuleNamespace.isRoot(rule.name())) {
          throw new InvalidSource(rule.position(), "rules must not shadow " + rule.name());
        }
        names.add(rule.name());
        tree.reserve(rule, packageNode);
      }
    }
    for (int i = 0; i < modules.size(); i++) {
      for (RuleSyntax rule : modules.get(i).rules()) {
        tree.add(rule, namespaces.get(i));
      }
    }
    tree.all.forEach(node -> attempt(node::checkConflicts));
  }

  private void resolve() {
    for (DocumentNode node : tables.tree.all) {
      DocumentPlanner planner = new DocumentPlanner(node, tables);
      planners.put(node, planner);
      node.entries.forEach(entry -> attempt(() -> planner.resolve(entry)));
    }
  }

  private void plan() {
    for (DocumentNode node : DependencyOrder.of(tables.tree.all)) {
      requireNonNull(planners.get(node)).plan(this::attempt);
    }
  }

  private void stage(Runnable stage) {
    if (errors.isEmpty()) {
      attempt(stage);
    }
  }

  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (InvalidSource error) {
      errors.add(error);
    }
  }
}
