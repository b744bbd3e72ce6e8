package dev.fleetgate.gateway.kyverno;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The creation of an object, for code that reads nothing else. */
record FactlessEvaluation(MapValue object) implements Evaluation {
  @Override
  public AdmissionRequest request() {
    return AdmissionRequest.ofStored(object, ApiResource.of("example.com/v1", "samples"));
  }

  @Override
  public <T> void forEach(List<T> items, Consumer<T> action) {
    items.forEach(action);
  }

  @Override
  public Steps steps() {
    return Steps.unlimited();
  }

  @Override
  public Tracer tracer() {
    return Tracer.NONE;
  }

  @Override
  public <T> T shared(Class<T> type, Function<AdmissionRequest, T> derive) {
    return derive.apply(request());
  }

  @Override
  public Value read(FactKey key) {
    throw new AssertionError(key.describe());
  }

  @Override
  public Instant now() {
    return Instant.EPOCH;
  }
}
