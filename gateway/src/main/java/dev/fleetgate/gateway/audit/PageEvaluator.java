package dev.fleetgate.gateway.audit;

import dev.fleetgate.gateway.evaluation.EngineDriver;
import dev.fleetgate.gateway.telemetry.log.DecisionLog;
import dev.fleetgate.gateway.telemetry.log.LogKeys;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Evaluates one page's objects with the admission engine, and adds the results to the totals. */
record PageEvaluator(
    Engine engine,
    AuditPlan.Task task,
    PageFacts facts,
    AuditCpuLimiter limiter,
    AuditTotals totals,
    boolean snapshot,
    VersionDeduplicator deduplicator) {
  private static final Logger LOG = LoggerFactory.getLogger(PageEvaluator.class);

  private static final int MAX_MESSAGE_LENGTH = 4096;

  void evaluate(MapValue listed) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    limiter.yieldToWaiters();
    MapValue object = withNamespace(listed);
    ObjectRef reference = ObjectRef.of(object);
    ApiResource collection = task.collection();
    EvaluationInput input = facts.inputFor(AdmissionRequest.ofStored(object, collection));
    Decision decision =
        EngineDriver.decide(
            engine, input, keys -> limiter.withoutPermit(() -> keys.forEach(facts::fetch)));
    boolean unknownNamespace = decision.verdict() == Decision.Verdict.UNKNOWN_NAMESPACE;
    if (unknownNamespace && !snapshot) {
      totals.orphan(reference);
    } else if (unknownNamespace
        || (decision.verdict() == Decision.Verdict.UNAVAILABLE && decision.results().isEmpty())) {
      // A snapshot that lacks a namespace was taken without it; nothing was deleted.
      totals.undetermined(collection, reference, null, decision.message(), task.policies().all());
    } else {
      Set<PolicyId> before =
          snapshot ? deduplicator.markEvaluated(reference, task.policies()) : Set.of();
      List<AuditViolation> violations = violations(reference, input, decision);
      violations.removeIf(violation -> before.contains(violation.policy()));
      totals.evaluated(reference, violations, before.isEmpty());
    }
  }

  /** Sets or clears the namespace of a snapshot's manifest, as kubectl would. */
  private MapValue withNamespace(MapValue object) {
    boolean namespaced = task.resource().namespaced();
    if (namespaced != StoredObjects.namespace(object).isEmpty()) {
      return object;
    }
    return StoredObjects.withMetadata(
        object, "namespace", new StringValue(namespaced ? "default" : ""));
  }

  private List<AuditViolation> violations(
      ObjectRef reference, EvaluationInput input, Decision decision) {
    List<AuditViolation> violations = new ArrayList<>();
    SecretRedactor redactor = new SecretRedactor(engine, input, decision, EngineDriver.steps());
    for (PolicyResult result : decision.results()) {
      if (result instanceof PolicyResult.Undetermined undetermined) {
        ScopedPolicy<?> policy = result.source();
        if (totals.undetermined(
                task.collection(), reference, policy, result.message(), List.of(policy))
            && undetermined.fault() != null) {
          LOG.atError()
              .addKeyValue(LogKeys.CLUSTER, engine.cluster())
              .addKeyValue(LogKeys.FAULT, DecisionLog.origin(undetermined.fault()))
              .log("internal error in an audit");
        }
      } else {
        String message = Texts.cut(redactor.message(result), MAX_MESSAGE_LENGTH);
        ExemptionId exemption =
            result instanceof PolicyResult.Exempted exempted ? ExemptionId.of(exempted.by()) : null;
        violations.add(
            new AuditViolation(
                PolicyId.of(result.source()), result.effect(), reference, message, exemption));
      }
    }
    return violations;
  }
}
