package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An evaluation with its parent's facts and steps.
 *
 * @param memo null if the request is the parent's, whose shared values then apply
 */
record DerivedEvaluation(
    Evaluation parent,
    AdmissionRequest request,
    @Nullable Memo memo,
    Consumer<FactKey> onRead,
    boolean traced)
    implements Evaluation {
  @Override
  public @Nullable Value read(FactKey key) {
    onRead.accept(key);
    return parent.read(key);
  }

  @Override
  public <T> void forEach(List<T> items, Consumer<T> action) {
    parent.forEach(items, action);
  }

  /** Asked each time, since policies share an evaluation and each has a tracer of its own. */
  @Override
  public Tracer tracer() {
    return traced ? parent.tracer() : Tracer.NONE;
  }

  @Override
  public boolean isEnforced() {
    return parent.isEnforced();
  }

  @Override
  public boolean isTooLateFor(FactKey key) {
    return parent.isTooLateFor(key);
  }

  @Override
  public String cluster() {
    return parent.cluster();
  }

  @Override
  public Instant now() {
    return parent.now();
  }

  @Override
  public String randomSeed() {
    return parent.randomSeed();
  }

  @Override
  public Steps steps() {
    return parent.steps();
  }

  @Override
  public <T> T shared(Class<T> type, Function<AdmissionRequest, T> derive) {
    return memo == null ? parent.shared(type, derive) : memo.get(type, () -> derive.apply(request));
  }
}
