package dev.fleetgate.policies.language.rego.compile;

import static dev.fleetgate.policies.model.value.FieldProjection.REST;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import dev.fleetgate.policies.language.rego.syntax.InvalidSource;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.model.value.FieldProjection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds the paths of the external document that a program can read, in the notation of {@link
 * FieldProjection}. The program gives the same result on any document that agrees in those.
 *
 * <p>It follows parts of the document through variables, arrays, arguments and results. A part that
 * is used in any other way is read whole: it may be compared, sorted or printed there.
 */
final class ReadPaths {
  private static final List<List<String>> EVERYTHING = List.of(List.of(REST));
  private static final int MAX_DEPTH = 200;
  private static final int MAX_PATHS = 2000;

  /** A value may be the part of the document at this path, inside so many nested arrays. */
  record Origin(List<String> path, int arrays) {
    static final Origin ROOT = new Origin(List.of(), 0);
  }

  private record Invocation(DocumentNode node, List<Set<Origin>> arguments) {}

  /** Bounds the analysis, apart from what compiling has spent. */
  final ProgramTables effort = new ProgramTables("", Set.of());

  private final Map<DocumentNode, DocumentPlanner> planners;
  private final SourcePosition position;
  private final Map<Invocation, Set<Origin>> results = new HashMap<>();
  private final Set<List<String>> paths = new HashSet<>();
  private int depth;

  private ReadPaths(Map<DocumentNode, DocumentPlanner> planners, SourcePosition position) {
    this.planners = planners;
    this.position = position;
  }

  static List<List<String>> of(
      DocumentNode entry, Map<DocumentNode, DocumentPlanner> planners, ProgramTables tables) {
    if (tables.externalUses.isEmpty()) {
      return List.of();
    }
    // Once a function can be replaced, its name no longer tells what becomes of its arguments.
    if (!tables.replacedFunctions.isEmpty()) {
      return EVERYTHING;
    }
    ReadPaths analysis = new ReadPaths(planners, entry.position);
    try {
      analysis.readWhole(analysis.resultOf(entry, List.of()));
      return List.copyOf(analysis.paths);
    } catch (InvalidSource tooComplex) {
      return EVERYTHING;
    }
  }

  /** The value of a rule, a function or a package. */
  Set<Origin> resultOf(DocumentNode node, List<Set<Origin>> arguments) {
    arguments.forEach(this::spend);
    Invocation invocation = new Invocation(node, arguments);
    Set<Origin> result = results.get(invocation);
    if (result == null) {
      result = nested(() -> solve(node, arguments));
      results.put(invocation, result);
    }
    return result;
  }

  private Set<Origin> solve(DocumentNode node, List<Set<Origin>> arguments) {
    for (DocumentNode child : node.children.values()) {
      if (!child.isFunction()) {
        readWhole(resultOf(child, List.of()));
      }
    }
    List<DocumentPlanner.Resolved> definitions = requireNonNull(planners.get(node)).resolved();
    boolean single =
        node.isCallable()
            && definitions.stream().filter(each -> !each.rule().isDefault()).count() <= 1;
    Set<Origin> result = new HashSet<>();
    for (DocumentPlanner.Resolved definition : definitions) {
      for (Resolver.Resolved branch : definition.branches()) {
        BodyReads body = new BodyReads(this, branch, arguments);
        Set<Origin> head = body.solve(BodyOrder.guardsFirst(branch.body()), branch.head());
        // Several solutions are compared: to make a set of them, or to find a conflict.
        if (single && !body.loops()) {
          result.addAll(head);
        } else {
          readWhole(head);
        }
      }
    }
    return result;
  }

  /** Reads one step further, and gives what may be found there. */
  Set<Origin> read(Set<Origin> collection, String step) {
    spend(collection);
    Set<Origin> members = new HashSet<>();
    for (Origin origin : collection) {
      members.add(
          origin.arrays > 0
              ? new Origin(origin.path, origin.arrays - 1)
              : new Origin(note(origin.path, step), 0));
    }
    return members;
  }

  void readWhole(Set<Origin> value) {
    spend(value);
    value.forEach(origin -> note(origin.path, REST));
  }

  Set<Origin> arrayOf(Set<Origin> items) {
    spend(items);
    return items.stream().map(item -> new Origin(item.path, item.arrays + 1)).collect(toSet());
  }

  private List<String> note(List<String> parent, String step) {
    List<String> path = ImmutableList.<String>builder().addAll(parent).add(step).build();
    paths.remove(parent);
    paths.add(path);
    checkBound(paths.size() <= MAX_PATHS && path.size() <= MAX_DEPTH);
    return path;
  }

  /** Keeps the analysis within the stack. */
  <T> T nested(Supplier<T> part) {
    checkBound(++depth <= MAX_DEPTH);
    effort.spend(20, position);
    T result = part.get();
    depth--;
    return result;
  }

  private void spend(Set<Origin> origins) {
    origins.forEach(origin -> effort.spend(20L + origin.path.size(), position));
  }

  private void checkBound(boolean holds) {
    if (!holds) {
      throw new InvalidSource(position, "too complex to analyse");
    }
  }
}
