package dev.fleetgate.gateway.evaluation;

import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.PreemptivePool;
import dev.fleetgate.policies.engine.Attempt;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyGroup;
import dev.fleetgate.policies.engine.StepBudget;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way to a decision. It works on one open group at a time: on the fleet's with
 * the cluster's workers and lookups, and on any other within its set's quota. All but the work
 * given to a worker runs on its event loop.
 */
final class PendingEvaluation {

  /** Few, since each delays a write only for advisory policies. */
  private static final int MAX_WAITING_ADVISORY = 16;

  /** Well below the half of its time that a request waits for memory. */
  private static final double PART_BETWEEN_MEMORY_CHECKS = 1 / 8.0;

  private static final String TOO_LATE = "the request's deadline passed";
  private static final String OUT_OF_TIME = "has used up its part of the request's time";
  private static final String NOT_AWAITED = "the request was answered without waiting for it";

  private final Evaluator evaluator;
  private final Context context;
  private final EvaluationInput input;
  private final Deadline deadline;
  private final RequestMemory memory;
  private final RequestFacts facts;
  private final GroupScheduler scheduler;
  private final Promise<EvaluatedRequest> decision = Promise.promise();
  private final Map<PolicyGroup, Integer> rounds = new HashMap<>();

  /** Never changed in place, since a worker reads it. */
  private Set<PolicyGroup> heavy = Set.of();

  private volatile boolean finished;
  private boolean checksMemory;
  private @Nullable Decision fallbackDecision;
  private @Nullable Wait wait;
  private Future<?> fleetJob = Future.succeededFuture();

  PendingEvaluation(
      Evaluator evaluator,
      Context context,
      Phase phase,
      AdmissionRequest request,
      Deadline deadline,
      RequestMemory memory) {
    this.evaluator = evaluator;
    this.context = context;
    this.deadline = deadline;
    this.memory = memory;
    this.facts = new RequestFacts(evaluator.facts(), evaluator.listener());
    this.scheduler = new GroupScheduler(phase, deadline);
    this.input = new EvaluationInput(phase, request, facts, Instant.now());
  }

  Future<EvaluatedRequest> start() {
    attemptOnEventLoop();
    if (!finished) {
      long timer = context.owner().setTimer(deadline.millisLeft(), unused -> conclude(TOO_LATE));
      decision.future().onComplete(unused -> context.owner().cancelTimer(timer));
    }
    return decision.future();
  }

  Future<EvaluatedRequest> timeOut() {
    finish(evaluator.engine().conclude(input, 0, TOO_LATE));
    return decision.future();
  }

  private void attemptOnEventLoop() {
    if (!finished) {
      proceed(attempt(PassStepBudget.onEventLoop(evaluator.quotas(), heavy)));
    }
  }

  private Attempt attempt(StepBudget budget) {
    return evaluator.engine().attempt(input, budget);
  }

  private Attempt attemptOnWorker(
      Set<PolicyGroup> skipped, PolicyGroup group, BooleanSupplier mayContinue) {
    return attempt(
        PassStepBudget.onWorker(evaluator.quotas(), skipped, group, Steps.whileTrue(mayContinue)));
  }

  private void proceed(Attempt attempt) {
    if (finished) {
      return;
    }
    endWait();
    fallbackDecision =
        attempt.fallbackDecision() != null ? attempt.fallbackDecision() : fallbackDecision;
    if (attempt.open().isEmpty() && fallbackDecision != null) {
      finish(fallbackDecision);
      return;
    }
    if (!memory.retain()) {
      conclude("too many of this cluster's requests are in flight");
      return;
    }
    Attempt.Open next = scheduler.next(attempt.open());
    noteHeavy(attempt.open());
    if (next.group().isFleet()) {
      workOnFleet(next);
    } else {
      workOnSet(next, attempt.open());
    }
    // The other groups' facts can be on their way meanwhile.
    if (!finished) {
      attempt.open().forEach(this::fetch);
    }
  }

  private void noteHeavy(List<Attempt.Open> open) {
    Set<PolicyGroup> groups = new HashSet<>(heavy);
    open.stream().filter(each -> each.needs().isEmpty()).forEach(each -> groups.add(each.group()));
    heavy = groups;
  }

  private void workOnFleet(Attempt.Open open) {
    if (open.needs().isEmpty()) {
      runFleetOnWorker();
    } else if (outOfRounds(open.group())) {
      conclude("the policies need " + EngineDriver.TOO_MANY_ROUNDS);
    } else {
      afterAll(
          fetch(open),
          heavy.contains(open.group()) ? this::runFleetOnWorker : this::attemptOnEventLoop);
    }
  }

  private void runFleetOnWorker() {
    if (finished) {
      return;
    }
    Set<PolicyGroup> skipped = heavy;
    Future<Attempt> job =
        evaluator
            .workers()
            .submit(
                context,
                input.request().namespace(),
                () -> attemptOnWorker(skipped, PolicyGroup.FLEET, () -> !finished));
    if (job == null) {
      conclude("the cluster's share of the worker pool is full");
    } else {
      fleetJob = job;
      job.onSuccess(this::proceed).onFailure(error -> conclude(internal(error)));
    }
  }

  private void workOnSet(Attempt.Open open, List<Attempt.Open> all) {
    PolicyGroup group = open.group();
    Deadline due = scheduler.deadlineOf(group, all);
    SetQuotas.Quota quota = evaluator.quotas().of(group.set());
    Wait waiting = new Wait(group, quota, all.size() == 1);
    if (due.passed()) {
      waiting.giveUp(OUT_OF_TIME);
    } else if (!quota.tryEnter(memory.parsedSize())) {
      waiting.giveUp("has too many requests waiting");
    } else {
      waiting.begin(due);
      checkMemoryIfExceeding(quota);
      if (open.needs().isEmpty()) {
        waiting.forWorker();
      } else {
        waiting.forFacts(open);
      }
    }
  }

  /** One timer for all waits, so that a set cannot keep the memory through many short ones. */
  private void checkMemoryIfExceeding(SetQuotas.Quota quota) {
    if (!checksMemory && quota.isExceededBy(memory.parsedSize())) {
      checksMemory = true;
      long period = deadline.part(PART_BETWEEN_MEMORY_CHECKS).millisLeft();
      long timer = context.owner().setPeriodic(period, unused -> yieldMemoryIfWanted());
      decision.future().onComplete(unused -> context.owner().cancelTimer(timer));
    }
  }

  private void yieldMemoryIfWanted() {
    if (wait != null && memory.isWanted()) {
      wait.giveUp("holds memory that other requests are waiting for");
    }
  }

  private boolean outOfRounds(PolicyGroup group) {
    return rounds.merge(group, 1, Integer::sum) > EngineDriver.MAX_ROUNDS;
  }

  /** Leaves out the lookups for which the group's set has no room. */
  private List<Future<Fact>> fetch(Attempt.Open open) {
    List<Future<Fact>> lookups = new ArrayList<>();
    FactKey namespace = FactKey.namespace(input.request().namespace());
    for (FactKey key : open.needs()) {
      // The gateway reads the request's own namespace whatever the policies are.
      Future<Fact> lookup =
          open.group().isFleet() || key.equals(namespace)
              ? facts.fetch(key, deadline.arrival())
              : facts.fetchWithin(evaluator.quotas().of(open.group().set()), key, deadline);
      if (lookup != null) {
        lookups.add(lookup);
      }
    }
    return lookups;
  }

  private void afterAll(List<Future<Fact>> lookups, Runnable then) {
    Future<?> fetched = Future.join(lookups);
    if (!fetched.isComplete()) {
      memory.yieldSlot();
    }
    // A set's lookups may outlast the request, and must not keep it in memory.
    AtomicReference<@Nullable Runnable> pending = new AtomicReference<>(then);
    decision.future().onComplete(unused -> pending.set(null));
    Context loop = context;
    fetched.onComplete(done -> loop.runOnContext(unused -> runIfSet(pending)));
  }

  private static void runIfSet(AtomicReference<@Nullable Runnable> pending) {
    Runnable action = pending.get();
    if (action != null) {
      action.run();
    }
  }

  private static String internal(Throwable error) {
    return "internal error: " + error.getClass().getName();
  }

  private void endWait() {
    if (wait != null) {
      wait.end();
      wait = null;
    }
  }

  private void conclude(String cause) {
    if (!finished) {
      finish(
          fallbackDecision != null
              ? fallbackDecision
              : evaluator.engine().conclude(input, PassStepBudget.STEPS_ON_EVENT_LOOP, cause));
    }
  }

  private void finish(Decision decided) {
    finished = true;
    endWait();
    decision.complete(new EvaluatedRequest(decided, input, facts, fleetJob));
  }

  /** One wait for a set's worker or lookups. Whatever comes after its end is ignored. */
  private final class Wait {
    private final PolicyGroup group;
    private final SetQuotas.Quota quota;
    private final boolean last;
    private long timer;
    private PreemptivePool.@Nullable Job<Attempt> job;

    Wait(PolicyGroup group, SetQuotas.Quota quota, boolean last) {
      this.group = group;
      this.quota = quota;
      this.last = last;
    }

    void begin(Deadline due) {
      wait = this;
      memory.yieldSlot();
      Runnable expire = () -> giveUp(OUT_OF_TIME);
      timer = context.owner().setTimer(due.millisLeft(), unused -> ifCurrent(expire));
    }

    void forWorker() {
      Set<PolicyGroup> skipped = heavy;
      int maxWaiting = group.decisive() ? Integer.MAX_VALUE : MAX_WAITING_ADVISORY;
      job =
          quota
              .workers()
              .submit(
                  context, maxWaiting, mayContinue -> attemptOnWorker(skipped, group, mayContinue));
      if (job == null) {
        giveUp("has too many requests waiting");
        return;
      }
      job.result()
          .onSuccess(attempt -> ifCurrent(() -> proceed(attempt)))
          .onFailure(error -> ifCurrent(() -> giveUp("met an " + internal(error))));
    }

    void forFacts(Attempt.Open open) {
      if (outOfRounds(group)) {
        giveUp("needs " + EngineDriver.TOO_MANY_ROUNDS);
        return;
      }
      List<Future<Fact>> lookups = fetch(open);
      if (lookups.isEmpty()) {
        giveUp("has too many lookups waiting");
      } else {
        afterAll(lookups, () -> ifCurrent(PendingEvaluation.this::attemptOnEventLoop));
      }
    }

    /** Makes what the group has not finished unavailable, and goes on with the other groups. */
    void giveUp(String why) {
      endWait();
      if (group.decisive()) {
        String cause = "policy set \"" + group.set() + "\" " + why;
        Attempt attempt = attempt(PassStepBudget.lastOf(evaluator.quotas(), heavy, group, cause));
        input.cache().close(group, cause);
        proceed(attempt);
      } else if (last) {
        conclude(NOT_AWAITED);
      } else {
        input.cache().close(group, NOT_AWAITED);
        attemptOnEventLoop();
      }
    }

    private void ifCurrent(Runnable action) {
      if (equals(wait)) {
        action.run();
      }
    }

    void end() {
      context.owner().cancelTimer(timer);
      quota.leave(memory.parsedSize());
      if (job != null) {
        job.cancel();
      }
    }
  }
}
