package dev.fleetgate.policies.language.rego.compile;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.language.rego.compile.Operand.Lookup;
import dev.fleetgate.policies.language.rego.compile.Operand.Variable;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scan of the external document, and the equalities that join what it finds to the request. Each
 * has one side that depends on the document alone, and one that is known before the scan.
 *
 * @param steps as far as the scan's path goes through objects; an empty step takes every member
 * @param document the variable from which {@code build} reads the document
 */
record JoinPlan(
    Lookup scan, List<Optional<String>> steps, Variable document, Side build, Side probe) {
  /** Finding the sides takes cubic time, and no real body is longer. */
  private static final int MAX_CLAUSES = 48;

  /** Operands, after the clauses that bind their variables. */
  record Side(List<Clause> clauses, List<Operand> operands) {}

  /** Null unless the clause, which is the next of its body to be planned, can be joined. */
  static @Nullable JoinPlan find(
      Clause next,
      List<Clause> body,
      List<Clause> planned,
      Bindings bindings,
      ProgramTables tables) {
    if (body.size() > MAX_CLAUSES || !canBind(next) || !tables.allowsJoins()) {
      return null;
    }
    List<Lookup> external = CodeUses.of(next, tables).external;
    return external.size() != 1
        ? null
        : new Search(external.get(0), body, bindings, tables)
            .find(body.stream().filter(clause -> !planned.contains(clause)).toList());
  }

  private static boolean canBind(Clause clause) {
    return !clause.negated()
        && clause.modifiers().isEmpty()
        && !(clause.goal() instanceof Clause.Every || clause.goal() instanceof Clause.None);
  }

  private static final class Search {
    private final Lookup scan;
    private final Bindings bindings;
    private final ProgramTables tables;
    private final Set<Integer> variables;
    private final Variable document;
    private final List<Optional<String>> steps = new ArrayList<>();

    /** The scan as the build side runs it. */
    private final Lookup general;

    Search(Lookup scan, List<Clause> body, Bindings bindings, ProgramTables tables) {
      this.scan = scan;
      this.bindings = bindings;
      this.tables = tables;
      this.variables =
          body.stream()
              .flatMap(clause -> CodeUses.of(clause, tables).own.stream())
              .map(Variable::number)
              .collect(Collectors.toSet());
      this.document = bindings.newVariable(body.get(0).position());
      this.general = generalize();
    }

    /** A step that the request decides, such as the kind, takes every member in the index. */
    private Lookup generalize() {
      List<Operand> general = new ArrayList<>(scan.steps());
      for (int i = 0; i < general.size(); i++) {
        Operand step = general.get(i);
        if (step instanceof Operand.Literal literal
            && literal.value() instanceof StringValue name) {
          steps.add(Optional.of(name.value()));
        } else if (step instanceof Variable variable && !bindings.isBound(variable)) {
          steps.add(Optional.empty());
        } else if (steps.contains(Optional.empty())) {
          steps.add(Optional.empty());
          general.set(i, bindings.newVariable(document.position()));
        } else {
          // The scan is already narrower than an index of the whole document might make it.
          steps.clear();
          break;
        }
      }
      return new Lookup(new Operand.VariableRoot(document), general);
    }

    @Nullable JoinPlan find(List<Clause> rest) {
      if (!steps.contains(Optional.empty())) {
        return null;
      }
      List<Clause> clauses =
          rest.stream()
              .filter(JoinPlan::canBind)
              .map(clause -> clause.replace(scan, general))
              .toList();
      List<Clause> forBuild = clauses.stream().filter(this::readsOnlyTheDocument).toList();
      List<Clause> forProbe = clauses.stream().filter(this::isKnownBeforeTheScan).toList();
      List<Operand> built = new ArrayList<>();
      List<Operand> probed = new ArrayList<>();
      for (Equation equation : clauses.stream().flatMap(Search::bothWays).toList()) {
        if (!built.contains(equation.right())
            && probe(List.of(equation.right()), forProbe) != null
            && build(List.of(equation.left()), forBuild) != null) {
          built.add(equation.left());
          probed.add(equation.right());
        }
      }
      return built.isEmpty()
          ? null
          : new JoinPlan(
              scan,
              List.copyOf(steps),
              document,
              requireNonNull(build(built, forBuild)),
              requireNonNull(probe(probed, forProbe)));
    }

    private static Stream<Equation> bothWays(Clause clause) {
      return clause.goal() instanceof Clause.Unify unify
          ? Stream.of(
              new Equation(unify.left(), unify.right()), new Equation(unify.right(), unify.left()))
          : Stream.empty();
    }

    private @Nullable Side build(List<Operand> operands, List<Clause> clauses) {
      List<Clause> wanted = asClauses(operands);
      if (!wanted.stream().allMatch(this::readsOnlyTheDocument)) {
        return null;
      }
      Bindings alone = bindings.withOnly(document);
      List<Clause> slice = new BodySlice(variables, alone, tables).of(wanted, clauses);
      return slice != null && Stream.concat(slice.stream(), wanted.stream()).anyMatch(this::scans)
          ? new Side(slice, List.copyOf(operands))
          : null;
    }

    /** A literal is no probe: such a test, as of a kind, would leave most objects in. */
    private @Nullable Side probe(List<Operand> operands, List<Clause> clauses) {
      List<Clause> wanted = asClauses(operands);
      if (operands.stream().anyMatch(Operand.Literal.class::isInstance)
          || !wanted.stream().allMatch(this::isKnownBeforeTheScan)) {
        return null;
      }
      List<Clause> slice = new BodySlice(variables, bindings, tables).of(wanted, clauses);
      return slice == null ? null : new Side(slice, List.copyOf(operands));
    }

    private List<Clause> asClauses(List<Operand> operands) {
      return operands.stream()
          .map(each -> new Clause(document.position(), false, new Clause.Truth(each), List.of()))
          .toList();
    }

    private boolean scans(Clause clause) {
      return CodeUses.of(clause, tables).own.contains(document);
    }

    private boolean readsOnlyTheDocument(Clause clause) {
      CodeUses uses = CodeUses.of(clause, tables);
      return !uses.opaque
          && !uses.readsInput
          && uses.external.isEmpty()
          && Stream.concat(uses.own.stream(), uses.enclosed.stream()).noneMatch(bindings::isBound);
    }

    private boolean isKnownBeforeTheScan(Clause clause) {
      CodeUses uses = CodeUses.of(clause, tables);
      return !uses.opaque && uses.external.isEmpty() && !uses.own.contains(document);
    }
  }
}
