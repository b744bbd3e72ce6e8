package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.simulation.ApiServerSimulation;
import dev.fleetgate.policies.simulation.RejectedException;
import dev.fleetgate.policies.spi.policy.Mutator;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes an object through the API server's steps and the gateway's two phases, in their order. */
final class AdmissionChain {
  private final Engine engine;
  private final UnsentRequests unsent;
  private final Instant now;

  AdmissionChain(Engine engine, UnsentRequests unsent, Instant now) {
    this.engine = engine;
    this.unsent = unsent;
    this.now = now;
  }

  /** For an AdmissionReview, which has been through the API server already. */
  Admitted admit(AdmissionRequest request, FactView view) {
    Evaluated mutation = Evaluated.of(engine, Phase.MUTATE, request, view, now);
    Admitted mutated =
        new Admitted(request.withObject(mutation.object()), List.of(mutation), "", "", Map.of());
    return validate(mutated, view);
  }

  /**
   * @param old null for a CREATE
   */
  Admitted admit(Submission submission, @Nullable MapValue old, FactView view) {
    return validate(prepare(submission, old, view), view);
  }

  /** Every step before validation. They decide what the cluster would store. */
  Admitted prepare(Submission submission, @Nullable MapValue old, FactView view) {
    SimulationFacts facts = new SimulationFacts(view, now);
    ApiServerSimulation server = new ApiServerSimulation(facts);
    AdmissionRequest request = submission.request(submission.manifest(), old);
    String notSent = unsent.reason(request);
    List<Evaluated> phases = new ArrayList<>();
    try {
      MapValue sent = beforeMutation(server, facts, submission.manifest(), old);
      request = submission.request(sent, old);
      MapValue mutated = sent;
      if (notSent.isEmpty()) {
        mutated = mutate(request, view, phases);
        Optional<MapValue> again =
            isReinvoked(request) && !mutated.equals(sent)
                ? beforeReinvocation(server, mutated, old)
                : Optional.empty();
        if (again.isPresent()) {
          request = submission.request(again.get(), old);
          mutated = server.afterReinvocation(mutate(request, view, phases));
          sent = mutated;
        }
        if (!phases.get(phases.size() - 1).decision().allowed()) {
          return new Admitted(request, phases, "", "", facts.unread());
        }
      }
      request = submission.request(beforeValidation(server, facts, sent, mutated, old), old);
      return new Admitted(request, phases, "", notSent, facts.unread());
    } catch (RejectedException rejected) {
      String cause = String.valueOf(rejected.getMessage());
      return new Admitted(request, phases, cause, "", facts.unread());
    }
  }

  /** Adds a phase, and gives the object with its changes. */
  private MapValue mutate(AdmissionRequest request, FactView view, List<Evaluated> phases) {
    Evaluated mutation = Evaluated.of(engine, Phase.MUTATE, request, view, now);
    phases.add(mutation);
    return (MapValue) (mutation.decision().allowed() ? mutation.object() : request.object());
  }

  /** The registration asks for a second call where all enforced mutators want one. */
  private boolean isReinvoked(AdmissionRequest request) {
    return engine.policies().evaluatedFor(Phase.MUTATE, request.target()).stream()
        .filter(scoped -> scoped.scope().mode() == Mode.ENFORCE && scoped.scope().covers(request))
        .allMatch(scoped -> !(scoped.policy() instanceof Mutator each) || each.wantsReinvocation());
  }

  private static Optional<MapValue> beforeReinvocation(
      ApiServerSimulation server, MapValue mutated, @Nullable MapValue old) {
    try {
      return server.beforeReinvocation(mutated, old);
    } catch (RejectedException metAgainBeforeValidation) {
      return Optional.empty();
    }
  }

  /** A rejection may be for want of an object that could not be read, so it then does not count. */
  private static MapValue beforeMutation(
      ApiServerSimulation server, SimulationFacts facts, MapValue manifest, @Nullable MapValue old)
      throws RejectedException {
    try {
      return server.beforeMutation(manifest, old);
    } catch (RejectedException rejected) {
      if (facts.unread().isEmpty()) {
        throw rejected;
      }
      return server.stored(manifest);
    }
  }

  private static MapValue beforeValidation(
      ApiServerSimulation server,
      SimulationFacts facts,
      MapValue sent,
      MapValue mutated,
      @Nullable MapValue old)
      throws RejectedException {
    try {
      return server.beforeValidation(sent, mutated, old);
    } catch (RejectedException rejected) {
      if (facts.unread().isEmpty()) {
        throw rejected;
      }
      return server.stored(mutated);
    }
  }

  private Admitted validate(Admitted mutated, FactView view) {
    if (!mutated.allowed() || !mutated.notSent().isEmpty()) {
      return mutated;
    }
    List<Evaluated> phases = new ArrayList<>(mutated.phases());
    phases.add(Evaluated.of(engine, Phase.VALIDATE, mutated.request(), view, now));
    return new Admitted(mutated.request(), phases, "", "", mutated.unread());
  }
}
