package dev.fleetgate.gateway.decisions.trial;

import dev.fleetgate.gateway.evaluation.EngineDriver;
import dev.fleetgate.gateway.policyset.PolicyChange;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.EvaluationTrace;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicyTrace;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.engine.sensitive.SensitiveFields;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds how a revision on trial would have answered one request. It blocks. */
final class TrialComparison {
  private static final int MAX_TEXT = 1024;

  /** One evaluation by some of the policies. */
  private record Run(Engine engine, EvaluationInput input, Decision decision) {}

  private final AnsweredRequest answered;
  private final AdmissionRequest request;
  private final PolicyChange change;
  private final TrialTally tally;
  private final Deadline deadline;
  private final TrialFacts facts;
  private boolean undetermined;

  TrialComparison(
      AnsweredRequest answered, PolicyChange change, TrialTally tally, Deadline deadline) {
    this.answered = answered;
    this.request = answered.request();
    this.change = change;
    this.tally = tally;
    this.deadline = deadline;
    this.facts = new TrialFacts(answered, deadline);
  }

  void compare() {
    Decision.Verdict verdict = answered.decision().verdict();
    // It failed for no policy's verdict, so neither revision can be said to deny it.
    if (verdict == Decision.Verdict.UNKNOWN_NAMESPACE || verdict == Decision.Verdict.UNAVAILABLE) {
      return;
    }
    if (answered.phase() == Phase.MUTATE) {
      compareMutation();
    } else {
      compareValidation();
    }
    tally.count(undetermined ? TrialCount.UNDETERMINED : TrialCount.REQUESTS);
  }

  /** Each mutator sees what the others did, so all of them run. */
  private void compareMutation() {
    Run run = run(change.all(), Phase.MUTATE, request);
    judge(run, answered.decision());
    if (undetermined || !allows(run.decision) || !allows(answered.decision())) {
      return;
    }
    Value before = objectOf(asInForce());
    Value after = objectOf(run.decision);
    if (!before.equals(after)) {
      tally.count(TrialCount.CHANGED_MUTATIONS, () -> changedMutation(run, before, after));
      validateBoth(before, after);
    }
  }

  /** The request's own validation shows only what the mutators in force made of the object. */
  private void validateBoth(Value before, Value after) {
    for (PolicyIndex validators : List.of(change.unchangedValidators(), change.added())) {
      Run validated = run(validators, Phase.VALIDATE, withObject(after));
      if (!allows(validated.decision)) {
        Decision earlier = run(validators, Phase.VALIDATE, withObject(before)).decision;
        undetermined =
            allows(earlier) && validated.decision.verdict() == Decision.Verdict.UNAVAILABLE;
        countNewDenial(validated, earlier);
        return;
      }
    }
  }

  /** A cluster under {@code observe} was sent no patch. */
  private Decision asInForce() {
    return answered.engine().observe()
        ? run(answered.engine().policies(), Phase.MUTATE, request).decision
        : answered.decision();
  }

  private void compareValidation() {
    AdmissionRequest mutated = request;
    // A new validator may ask for what a new mutator of the same revision adds.
    if (change.added().evaluates(Phase.MUTATE, request.target())) {
      Decision mutation = run(change.added(), Phase.MUTATE, request).decision;
      undetermined = mutation.verdict() == Decision.Verdict.UNAVAILABLE;
      mutated = withObject(objectOf(mutation));
    }
    if (!undetermined) {
      judge(run(change.added(), Phase.VALIDATE, mutated), answered.decision());
    }
  }

  private void judge(Run run, Decision before) {
    noteChangedPolicies(run);
    undetermined |= run.decision.verdict() == Decision.Verdict.UNAVAILABLE;
    if (run.decision.results().isEmpty() && allows(before)) {
      return;
    }
    for (PolicyResult result : run.decision.results()) {
      if (isError(result)
          && before.results().stream()
              .noneMatch(old -> isError(old) && isSamePolicy(old.source(), result.source()))) {
        tally.count(TrialCount.ERRORS, () -> example(run, result));
        break;
      }
    }
    countNewDenial(run, before);
    if (!allows(before) && allows(run.decision) && denials(before).allMatch(this::isReplaced)) {
      tally.count(
          TrialCount.NEWLY_ALLOWED,
          () -> subject(denials(before).findFirst().orElseThrow().source()).build());
    }
  }

  private void countNewDenial(Run run, Decision before) {
    if (allows(before) && !run.decision.results().isEmpty()) {
      denials(run.decision)
          .findFirst()
          .ifPresent(denial -> tally.count(TrialCount.NEW_DENIALS, () -> example(run, denial)));
    }
  }

  private void noteChangedPolicies(Run run) {
    List<PolicyTrace> traces = null;
    for (ScopedPolicy<?> scoped :
        change.added().evaluatedFor(run.input.phase(), request.target())) {
      String name = nameOf(scoped);
      boolean unknown =
          run.decision.results().stream()
              .anyMatch(
                  result ->
                      result instanceof PolicyResult.Undetermined own
                          && own.fault() == null
                          && isSamePolicy(own.source(), scoped));
      // Only a trace tells a pass from a mismatch, so it is made until the policy has matched once.
      if (!unknown && !tally.hasMatched(name)) {
        traces =
            traces != null
                ? traces
                : EvaluationTrace.of(run.engine, run.input, steps()).policyTraces();
        if (traces.stream()
            .anyMatch(
                trace ->
                    trace.stage() == PolicyTrace.Stage.MATCHED
                        && isSamePolicy(trace.source(), scoped))) {
          tally.matched(name);
        }
      }
      undetermined |= unknown;
      tally.ran(name, unknown);
    }
  }

  private Run run(PolicyIndex policies, Phase phase, AdmissionRequest asked) {
    Engine engine =
        new Engine(answered.engine().cluster(), answered.engine().labels(), policies, false, false);
    EvaluationInput input = new EvaluationInput(phase, asked, facts, answered.time());
    return new Run(engine, input, EngineDriver.decide(engine, input, facts::fetch, this::steps));
  }

  private Steps steps() {
    return Steps.whileTrue(() -> !deadline.passed());
  }

  private AdmissionRequest withObject(Value object) {
    return object.isNull()
        ? request
        : request.withObject(object).withRaw(request.raw().with("object", object));
  }

  private Value objectOf(Decision decision) {
    return decision.change() == null ? request.object() : decision.change().object();
  }

  private boolean isReplaced(PolicyResult denial) {
    return answered.phase() == Phase.MUTATE
        || change.removed().all().stream().anyMatch(old -> isSamePolicy(old, denial.source()));
  }

  private static boolean allows(Decision decision) {
    return decision.verdict() == Decision.Verdict.ALLOWED;
  }

  private static Stream<PolicyResult> denials(Decision decision) {
    return decision.results().stream()
        .filter(result -> result.effect() == PolicyResult.Effect.DENY);
  }

  private static boolean isError(PolicyResult result) {
    return (result instanceof PolicyResult.Objected objected
            && objected.finding().violation().error())
        || (result instanceof PolicyResult.Undetermined unknown && unknown.fault() != null);
  }

  private static boolean isSamePolicy(ScopedPolicy<?> one, ScopedPolicy<?> other) {
    return one.policy().name().equals(other.policy().name())
        && one.scope().set().equals(other.scope().set());
  }

  static String nameOf(ScopedPolicy<?> scoped) {
    return scoped.scope().set() + ":" + scoped.policy().name();
  }

  private MapValue example(Run run, PolicyResult result) {
    String message =
        new SecretRedactor(run.engine, run.input, run.decision, EngineDriver.steps())
            .message(result);
    return subject(result.source()).put("message", Texts.cut(message, MAX_TEXT)).build();
  }

  /** It names only paths, and not even those if a key could be made of Secret data. */
  private MapValue changedMutation(Run run, Value before, Value after) {
    List<ScopedPolicy<?>> mutators =
        new ArrayList<>(change.added().evaluatedFor(Phase.MUTATE, request.target()));
    mutators.addAll(change.removed().evaluatedFor(Phase.MUTATE, request.target()));
    SensitiveFields sensitive = run.engine.policies().sensitiveFields();
    boolean withheld =
        Stream.concat(
                mutators.stream(),
                change.all().evaluatedFor(Phase.MUTATE, request.target()).stream())
            .anyMatch(each -> sensitive.mayBeQuoted(each.policy(), request));
    String paths =
        Diff.between(before, after, Steps.unlimited()).items().stream()
            .limit(PolicyResult.Changed.PATHS_NAMED)
            .map(operation -> operation.at("path").text())
            .collect(Collectors.joining(", "));
    ScopedPolicy<?> cause =
        mutators.stream()
            .filter(
                each ->
                    Stream.of(run.decision, answered.decision())
                        .flatMap(decision -> decision.results().stream())
                        .anyMatch(result -> isSamePolicy(result.source(), each)))
            .findFirst()
            .orElse(mutators.get(0));
    return subject(cause)
        .put(
            "message",
            withheld
                ? PolicyResult.WITHHELD
                : Texts.cut("the object differs at " + paths, MAX_TEXT))
        .build();
  }

  private MapValue.Builder subject(ScopedPolicy<?> source) {
    String name =
        request.name().isEmpty()
            ? request.object().at("metadata").at("generateName").text()
            : request.name();
    MapValue.Builder subject =
        MapValue.builder()
            .put("time", answered.time().truncatedTo(ChronoUnit.MILLIS).toString())
            .put("cluster", answered.engine().cluster());
    BiConsumer<String, String> put = (key, text) -> subject.put(key, Texts.cut(text, 256));
    put.accept("uid", request.uid());
    put.accept("user", request.username());
    put.accept("operation", request.target().operation().name());
    put.accept("kind", request.target().type().kind());
    put.accept("namespace", request.namespace());
    put.accept("name", name);
    put.accept("policy", nameOf(source));
    return subject;
  }
}
