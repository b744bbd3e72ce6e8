package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** What a policy sees while it evaluates one request. For one thread. */
public interface Evaluation extends FactReader {
  AdmissionRequest request();

  /** The name of the calling cluster, to keep clusters' caches apart. No verdict depends on it. */
  default String cluster() {
    return "";
  }

  /** Goes on past an item whose fact is missing, so that the needs of all are fetched together. */
  <T> void forEach(List<T> items, Consumer<T> action);

  /**
   * Whether the request must be answered now, although this fact has not arrived. It is for a
   * policy whose author has said what to do without the fact.
   */
  default boolean isTooLateFor(FactKey key) {
    return false;
  }

  Steps steps();

  /**
   * False if the running policy can neither deny nor change this request: by its own action, an
   * exemption, its set's mode, or because its cluster is only observed.
   */
  default boolean isEnforced() {
    return true;
  }

  /** {@link Tracer#NONE}, unless the request is being explained. */
  Tracer tracer();

  /** An evaluation of a request that is derived from this one. */
  default Evaluation with(AdmissionRequest request) {
    return new DerivedEvaluation(this, request, new Memo(), key -> {}, true);
  }

  /** The same evaluation, which also reports the key of each fact that is read through it. */
  default Evaluation watched(Consumer<FactKey> onRead) {
    return new DerivedEvaluation(this, request(), null, onRead, true);
  }

  /** The same evaluation, for a question on the side whose notes would mislead an explanation. */
  default Evaluation untraced() {
    return tracer().wanted()
        ? new DerivedEvaluation(this, request(), null, key -> {}, false)
        : this;
  }

  /**
   * A value that all policies derive alike from the request, its object aside. Made once for each
   * pass.
   */
  <T> T shared(Class<T> type, Function<AdmissionRequest, T> derive);
}
