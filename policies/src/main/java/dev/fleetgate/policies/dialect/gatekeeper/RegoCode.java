package dev.fleetgate.policies.dialect.gatekeeper;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.dialect.gatekeeper.externaldata.ExternalDataFunction;
import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.language.rego.CompileError;
import dev.fleetgate.policies.language.rego.DataReference;
import dev.fleetgate.policies.language.rego.HostCall;
import dev.fleetgate.policies.language.rego.RegoCompilation;
import dev.fleetgate.policies.language.rego.RegoProgram;
import dev.fleetgate.policies.language.rego.RegoResult;
import dev.fleetgate.policies.language.rego.SpecializedProgram;
import dev.fleetgate.policies.language.rego.Syntax;
import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.analysis.OperationAnalysis;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.PolicyAnalysis;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The engine {@code Rego}.
 *
 * @param readsNamespace whether the source mentions {@code namespaceObject}, and so needs that fact
 * @param readsOperation whether it mentions the operation, options or subresource, and so is worth
 *     analysing for each constraint
 * @param lines for each module, where its lines stand in the template's file
 */
record RegoCode(
    RegoProgram program,
    RegoSource source,
    Map<DataReference, Location> references,
    boolean readsNamespace,
    boolean readsOperation,
    List<IntFunction<Location>> lines)
    implements TemplateCode {
  private static final String PARAMETERS = "parameters";
  private static final Pattern OPERATION = Pattern.compile("operation|options|[sS]ubResource");

  static @Nullable RegoCode read(Field source) {
    List<Field> modules =
        Stream.concat(Stream.of(source.get("rego")), source.get("libs").list().stream()).toList();
    List<String> texts = modules.stream().map(Field::requiredString).toList();
    Field version = source.get("version");
    Syntax syntax =
        !version.string().isEmpty() && version.oneOf(List.of("v0", "v1")).equals("v1")
            ? Syntax.V1
            : Syntax.V0;
    if (texts.stream().anyMatch(String::isBlank)) {
      return null;
    }
    RegoCompilation compilation =
        RegoProgram.compile(
            texts.get(0),
            texts.subList(1, texts.size()),
            syntax,
            "violation",
            "inventory",
            Set.of(ExternalDataFunction.NAME));
    if (compilation instanceof RegoCompilation.Rejected rejected) {
      for (CompileError error : rejected.errors()) {
        String at = "at " + error.line() + ":" + error.column() + " of the Rego: ";
        modules.get(error.module()).errorInText(error.line(), at + error.message());
      }
      return null;
    }
    RegoProgram program = ((RegoCompilation.Compiled) compilation).program();
    Map<DataReference, Location> references = new LinkedHashMap<>();
    for (DataReference reference : program.dataReferences()) {
      Field module = modules.get(reference.module());
      references.put(reference, module.linesOfText().apply(reference.line()));
    }
    return new RegoCode(
        program,
        RegoSource.of(texts.get(0)),
        references,
        texts.stream().anyMatch(text -> text.contains(ReviewInput.NAMESPACE_OBJECT)),
        texts.stream().anyMatch(text -> OPERATION.matcher(text).find()),
        modules.stream().map(Field::linesOfText).toList());
  }

  /** An error's position in its module becomes the one in the file. */
  private String locate(RegoResult.Failed failed) {
    return failed.line() == 0
        ? failed.message()
        : failed.message() + " (" + lines.get(failed.module()).apply(failed.line()) + ")";
  }

  @Override
  public PolicyAnalysis analysis() {
    return new PolicyAnalysis(
        List.of(),
        program.bodies().stream()
            .map(body -> new PolicyAnalysis.Check(lines.get(0).apply(body.line()), body.holds()))
            .toList());
  }

  @Override
  public OperationAnalysis operations(MapValue constraint) {
    return readsOperation ? program.operations(parametersOf(constraint)) : OperationAnalysis.none();
  }

  private static Value parametersOf(MapValue constraint) {
    Value parameters = constraint.at("spec").at(PARAMETERS);
    return parameters.isNull() ? MapValue.EMPTY : parameters;
  }

  @Override
  public Bound bind(MapValue constraint, GatekeeperEnvironment environment, Problems problems) {
    for (HostCall call : program.hostCalls()) {
      String provider = call.literals().get(ExternalDataFunction.PROVIDER);
      if (provider != null) {
        Location location = lines.get(call.module()).apply(call.line());
        environment.providers().check(provider, location, problems);
      }
    }
    Map<ObjectType, Read> reads = new HashMap<>();
    Map<DataReference, List<Read>> reachable = new HashMap<>();
    references.forEach(
        (reference, location) -> {
          List<ObjectType> types = environment.inventory().reachableBy(reference.path());
          reachable.put(
              reference,
              types.stream()
                  .map(type -> reads.computeIfAbsent(type, key -> Inventory.readOf(key, program)))
                  .toList());
          if (environment.inventory().isHiddenFromTenant(reference.path())) {
            problems.warn(
                location,
                "a tenant's inventory has no cluster-scoped objects, so this is always undefined");
          } else if (types.isEmpty()) {
            problems.warn(
                location,
                "no Config or SyncSet syncs what this reads from data.inventory, so it is always undefined");
          }
        });
    RegoProgram bound = environment.auditing() ? program.forStoredObjects() : program;
    return new BoundRego(
        this,
        bound,
        bound.specialize(parametersOf(constraint), environment.specializing()),
        parametersOf(constraint),
        new RegoCache(),
        environment.inventory(),
        environment.providers(),
        reachable,
        environment.testing());
  }

  private record BoundRego(
      RegoCode code,
      RegoProgram program,
      @Nullable SpecializedProgram specialized,
      Value parameters,
      RegoCache ofParameters,
      Inventory inventory,
      Providers providers,
      Map<DataReference, List<Read>> reachable,
      boolean testing)
      implements Bound {
    @Override
    public List<Violation> violations(Evaluation evaluation) throws InternalFailure {
      evaluation.tracer().matched();
      // An explanation notes what is read, and the specialized program skips and shares reads.
      List<Value> members =
          specialized == null || evaluation.tracer().wanted()
              ? null
              : specialized.evaluate(
                  ReviewInput.shared(evaluation, code.readsNamespace), evaluation.steps());
      return members == null ? plainViolations(evaluation) : messages(members);
    }

    private List<Violation> plainViolations(Evaluation evaluation) throws InternalFailure {
      RegoResult result =
          evaluate(
              program,
              input(evaluation),
              member ->
                  switch (member) {
                    case PARAMETERS -> ofParameters;
                    case RegoCache.EXTERNAL -> inventory.indexes(evaluation);
                    default -> evaluation.shared(RegoCache.class, request -> new RegoCache());
                  },
              evaluation);
      if (result instanceof RegoResult.Failed failed) {
        // As a violation, an error could satisfy a test that expects one.
        if (testing) {
          throw new InternalFailure(code.locate(failed));
        }
        return List.of(new Violation(code.locate(failed), true));
      }
      return messages(((RegoResult.Members) result).values());
    }

    @Override
    public List<Location> locations(
        Evaluation evaluation, List<Violation> violations, Location unknown)
        throws InternalFailure {
      List<RegoProgram.Body> bodies = program.bodies();
      Map<Violation, Deque<Location>> raised = new HashMap<>();
      for (int i = 0; i < bodies.size(); i++) {
        Location place = code.lines.get(0).apply(bodies.get(i).line());
        for (Violation violation : traceBody(i, place, evaluation)) {
          raised.computeIfAbsent(violation, unused -> new ArrayDeque<>()).add(place);
        }
      }
      if (bodies.size() == 1) {
        return Collections.nCopies(
            violations.size(), code.lines.get(0).apply(bodies.get(0).line()));
      }
      List<Location> places = new ArrayList<>();
      for (Violation violation : violations) {
        Deque<Location> candidates = raised.get(violation);
        places.add(candidates == null || candidates.isEmpty() ? unknown : candidates.remove());
      }
      return places;
    }

    /** Runs one body alone, and with empty caches, so that it reads all that it depends on. */
    private List<Violation> traceBody(int body, Location place, Evaluation evaluation)
        throws InternalFailure {
      ReadLog log = new ReadLog();
      RegoResult result =
          evaluate(
              program.only(body),
              log.watch("input", input(evaluation)),
              member ->
                  member.equals(RegoCache.EXTERNAL)
                      ? inventory.indexes(evaluation)
                      : new RegoCache(),
              evaluation);
      List<Violation> found =
          result instanceof RegoResult.Members members ? messages(members.values()) : List.of();
      if (!found.isEmpty() || result instanceof RegoResult.Failed) {
        String rule = code.source.ruleAt(program.bodies().get(body).line());
        evaluation.tracer().evidence().failed(place, rule, parameters, log);
      }
      return found;
    }

    private MapValue input(Evaluation evaluation) {
      return MapValue.builder()
          .put("review", ReviewInput.of(evaluation, code.readsNamespace))
          .put(PARAMETERS, parameters)
          .build();
    }

    private RegoResult evaluate(
        RegoProgram part, Value input, Function<String, RegoCache> caches, Evaluation evaluation) {
      return part.evaluate(
          input,
          reference -> inventory.document(requireNonNull(reachable.get(reference)), evaluation),
          new ExternalDataFunction(providers, evaluation),
          caches,
          evaluation,
          evaluation.steps());
    }

    /** Results are distinct by message and details, and one without a message is dropped. */
    private List<Violation> messages(List<Value> members) throws InternalFailure {
      if (members.isEmpty()) {
        return List.of();
      }
      Set<List<Value>> distinct = new HashSet<>();
      List<Violation> messages = new ArrayList<>();
      for (Value member : members) {
        if (member instanceof MapValue violation && violation.get("msg") != null) {
          if (!(violation.at("msg") instanceof StringValue message)) {
            throw new InternalFailure(
                "extracting message binding: a violation's msg is not a string");
          }
          if (distinct.add(
              List.of(message, requireNonNullElse(violation.get("details"), MapValue.EMPTY)))) {
            boolean fixed = code.source.fixedMessages().contains(message.value());
            messages.add(new Violation(message.value(), false, fixed));
          }
        }
      }
      return messages;
    }

    @Override
    public Optional<Location> unsynced() {
      return code.references.entrySet().stream()
          .filter(
              entry ->
                  requireNonNull(reachable.get(entry.getKey())).isEmpty()
                      || inventory.isHiddenFromTenant(entry.getKey().path()))
          .map(Map.Entry::getValue)
          .findFirst();
    }

    @Override
    public Set<Read> reads() {
      return reachable.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    }
  }
}
