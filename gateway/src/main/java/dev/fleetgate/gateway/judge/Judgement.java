package dev.fleetgate.gateway.judge;

import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Outcome;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.Question;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way to a decision. All but the work given to a worker runs on its event loop.
 */
final class Judgement {
  /** About half a millisecond: what sixty of Gatekeeper's usual constraints take for a Pod. */
  private static final long STEPS_ON_EVENT_LOOP = 40_000;

  /**
   * Enough for the 28 authorization checks, one after another, that a policy's cost budget allows.
   */
  private static final int MAX_ROUNDS = 40;

  private static final String TOO_LATE = "the request's deadline passed";

  private final Judge judge;
  private final Context context;
  private final Question question;
  private final Deadline deadline;
  private final RequestFacts facts;
  private final Promise<Judged> decision = Promise.promise();
  private Runnable waiting = () -> {};
  private volatile boolean over;
  private @Nullable Decision standby;
  private boolean heavy;
  private int rounds;

  Judgement(
      Judge judge, Context context, Phase phase, AdmissionRequest request, Deadline deadline) {
    this.judge = judge;
    this.context = context;

    this.deadline = deadline;
    this.facts = new RequestFacts(judge.state(), judge.listener());
    this.question = new Question(phase, request, facts, Instant.now());
  }

  Future<Judged> start(Runnable whenWaiting) {
    waiting = whenWaiting;
    attempt();
    if (!over) {
      concludeIn(deadline.millisLeft());
    }
    return decision.future();
  }

  Future<Judged> concede() {
    finish(judge.engine().conclude(question, 0, TOO_LATE));
    return decision.future();
  }

  private void concludeIn(long millis) {
    long timer = context.owner().setTimer(millis, unused -> conclude(TOO_LATE));
    decision.future().onComplete(unused -> context.owner().cancelTimer(timer));
  }

  private void attempt() {
    if (over) {
      return;
    }
    if (!heavy) {
      proceed(judge.engine().attempt(question, few(), few()));
      return;
    }
    // Work that cannot change the answer has its own threads, and never holds up work that can.
    Future<Outcome> outcome =
        standby == null
            ? judge
                .workers()
                .submit(context, () -> judge.engine().attempt(question, untilOver(), few()))
            : judge
                .spareWorkers()
                .submit(context, () -> judge.engine().attempt(question, untilOver(), untilOver()));
    if (outcome == null) {
      conclude("the cluster's share of the worker pool is full");
    } else {
      outcome
          .onSuccess(this::proceed)
          .onFailure(error -> conclude("internal error: " + error.getClass().getName()));
    }
  }

  private static Steps few() {
    return Steps.atMost(STEPS_ON_EVENT_LOOP);
  }

  private Steps untilOver() {
    return Steps.whileTrue(() -> !over);
  }

  private void proceed(Outcome outcome) {
    if (over) {
      return;
    }
    if (outcome.standby() != null && !(outcome instanceof Decision)) {
      if (standby == null) {
        // Advice is worth some wait, but not a write's whole time.
        concludeIn(Math.max(1, deadline.millisLeft() / 3));
        waiting.run();
      }
      standby = outcome.standby();
    }
    if (outcome instanceof Decision decided) {
      finish(decided);
    } else if (outcome instanceof Outcome.Needs needs) {
      fetch(needs);
    } else {
      heavy = true;
      attempt();
    }
  }

  private void fetch(Outcome.Needs needs) {
    if (++rounds > MAX_ROUNDS) {
      conclude("the policies need more than " + MAX_ROUNDS + " rounds of lookups");
      return;
    }
    needs.keys().forEach(key -> facts.fetch(key, deadline.arrival()));
    Future<?> fetched =
        Future.join(
            needs.urgent().stream().map(key -> facts.fetch(key, deadline.arrival())).toList());
    if (!fetched.isComplete()) {
      waiting.run();
    }
    fetched.onComplete(done -> context.runOnContext(unused -> attempt()));
  }

  private void conclude(String cause) {
    if (!over) {
      finish(
          standby != null
              ? standby
              : judge.engine().conclude(question, STEPS_ON_EVENT_LOOP, cause));
    }
  }

  private void finish(Decision decided) {
    over = true;
    decision.complete(new Judged(decided, question, facts));
  }
}
