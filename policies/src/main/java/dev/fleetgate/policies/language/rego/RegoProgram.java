package dev.fleetgate.policies.language.rego;

import dev.fleetgate.policies.language.rego.compile.Compiler;
import dev.fleetgate.policies.language.rego.compile.EntryRule;
import dev.fleetgate.policies.language.rego.compile.ExternalUse;
import dev.fleetgate.policies.language.rego.compile.HostUse;
import dev.fleetgate.policies.language.rego.eval.Conflict;
import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.language.rego.eval.RegoQuery;
import dev.fleetgate.policies.language.rego.eval.SharedCode;
import dev.fleetgate.policies.language.rego.specialize.Specializer;
import dev.fleetgate.policies.language.rego.syntax.InvalidSource;
import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.value.PlainJson;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.FieldProjection;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.analysis.OperationAnalysis;
import dev.fleetgate.policies.spi.analysis.OutcomeOnCreate;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A main module and its libraries, compiled. Immutable, and safe on any thread. */
public final class RegoProgram {
  private static final int MAX_ERRORS = 10;

  /** One body of the entry rule, at its line in the main module. */
  public record Body(int line, OutcomeOnCreate holds) {}

  private final EntryRule entry;
  private final RegoQuery query;
  private final List<DataReference> references;
  private final List<HostCall> hostCalls;
  private final List<List<String>> readPaths;

  private RegoProgram(
      EntryRule entry,
      RegoQuery query,
      List<DataReference> references,
      List<HostCall> hostCalls,
      List<List<String>> readPaths) {
    this.entry = entry;
    this.query = query;
    this.references = references;
    this.hostCalls = hostCalls;
    this.readPaths = readPaths;
  }

  /**
   * Libraries must be packages under {@code lib}. Imports may be {@code data.lib...}, {@code
   * future...} and {@code rego.v1}, and {@code data} may be read only under {@code lib} and {@code
   * externalRoot}. The main module's package name is irrelevant; it must define {@code entryRule}.
   */
  public static RegoCompilation compile(
      String main, List<String> libraries, Syntax syntax, String entryRule, String externalRoot) {
    return compile(main, libraries, syntax, entryRule, externalRoot, Set.of());
  }

  /** For a program that may also call the {@link HostFunctions} of these names. */
  public static RegoCompilation compile(
      String main,
      List<String> libraries,
      Syntax syntax,
      String entryRule,
      String externalRoot,
      Set<String> hostFunctions) {
    List<String> sources = Stream.concat(Stream.of(main), libraries.stream()).toList();
    Compiler compiler = new Compiler(externalRoot, hostFunctions);
    EntryRule entry = compiler.compile(sources, syntax == Syntax.V1, entryRule);
    if (entry != null) {
      List<DataReference> uses =
          compiler.externalUses().stream().map(RegoProgram::reference).toList();
      List<HostCall> calls = compiler.hostUses().stream().map(RegoProgram::hostCall).toList();
      return new RegoCompilation.Compiled(
          new RegoProgram(entry, entry.whole(), uses, calls, compiler.readPaths()));
    }
    return new RegoCompilation.Rejected(
        compiler.errors().stream()
            .map(RegoProgram::compileError)
            .distinct()
            .sorted(
                Comparator.comparingInt(CompileError::module)
                    .thenComparingInt(CompileError::line)
                    .thenComparingInt(CompileError::column))
            .limit(MAX_ERRORS)
            .toList());
  }

  private static DataReference reference(ExternalUse use) {
    return new DataReference(use.path(), use.position().module(), use.position().line());
  }

  private static HostCall hostCall(HostUse use) {
    SourcePosition at = use.position();
    return new HostCall(use.function(), use.literals(), at.module(), at.line());
  }

  private static CompileError compileError(InvalidSource invalid) {
    SourcePosition at = invalid.position();
    return new CompileError(at.module(), at.line(), at.column(), invalid.reason());
  }

  public List<DataReference> dataReferences() {
    return references;
  }

  public List<HostCall> hostCalls() {
    return hostCalls;
  }

  /**
   * The fields that it can read of the objects at this path of the external document. A step may be
   * {@link FieldProjection#ANY}.
   */
  public FieldProjection fieldsReadAt(List<String> objects) {
    return FieldProjection.below(objects, readPaths);
  }

  public List<Body> bodies() {
    return entry.bodies().stream()
        .map(body -> new Body(body.position().line(), body.holds()))
        .toList();
  }

  /** What it is written for when {@code input.parameters} is this. */
  public OperationAnalysis operations(Value parameters) {
    return new OperationAnalysis(entry.analysis(), parameters);
  }

  /** Without the bodies that need more than a stored object. */
  public RegoProgram forStoredObjects() {
    return new RegoProgram(entry, entry.whenStored(), references, hostCalls, readPaths);
  }

  /** With just one of its {@link #bodies}, to tell which of them gives what. */
  public RegoProgram only(int body) {
    return new RegoProgram(
        entry, entry.bodies().get(body).alone(), references, hostCalls, readPaths);
  }

  /**
   * A faster program for an input that has these {@code parameters}, a {@code review} and nothing
   * else. Null if it reads the external document or a fact, uses {@code with}, or is very large,
   * and if the steps run out.
   */
  public @Nullable SpecializedProgram specialize(Value parameters, Steps steps) {
    SharedCode code = Specializer.specialize(query, parameters, steps);
    return code == null ? null : new SpecializedProgram(code);
  }

  /** With nothing to reuse, and no facts. */
  public RegoResult evaluate(Value input, ExternalData data, Instant now, Steps steps) {
    return evaluate(
        input,
        data,
        HostFunctions.NONE,
        member -> new RegoCache(),
        FactReader.onlyTime(now),
        steps);
  }

  /**
   * An interruption, from the steps or from the data, passes through.
   *
   * @param caches gives the cache for code that reads only this member of the input
   * @param facts what the built-ins that are not pure may read
   */
  public RegoResult evaluate(
      Value input,
      ExternalData data,
      HostFunctions host,
      Function<String, RegoCache> caches,
      FactReader facts,
      Steps steps) {
    RegoMeter meter = new RegoMeter(steps);
    RegoQuery.Source source =
        new RegoQuery.Source(index -> data.read(references.get(index)), host::call);
    return resultOf(
        () -> RegoQuery.members(query.document(input, source, caches, facts, meter), meter));
  }

  /** The entry rule's whole value as the only member, or none if it is undefined. */
  public RegoResult valueOf(Value input, FactReader facts, Steps steps) {
    RegoMeter meter = new RegoMeter(steps);
    return resultOf(
        () -> {
          Value value =
              query.document(input, RegoQuery.Source.NONE, member -> new RegoCache(), facts, meter);
          return value == null ? List.of() : List.of(PlainJson.of(value, meter));
        });
  }

  private static RegoResult resultOf(Supplier<List<Value>> evaluation) {
    try {
      return new RegoResult.Members(evaluation.get());
    } catch (Conflict e) {
      return new RegoResult.Failed(
          String.valueOf(e.getMessage()), e.position().module(), e.position().line());
    } catch (BudgetExceeded e) {
      return new RegoResult.Failed(String.valueOf(e.getMessage()), 0, 0);
    }
  }
}
