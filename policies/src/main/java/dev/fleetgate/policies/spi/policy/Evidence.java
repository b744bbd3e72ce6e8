package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.ReadLog;
import dev.fleetgate.policies.model.value.Value;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one policy's result rests on: its failed checks, the values that each read, and its params.
 * A dialect notes them only while {@link Tracer#wanted}. For one thread.
 *
 * <p>A validator that notes no check is run again on watched objects, so every dialect shows the
 * values that it read from those.
 */
public final class Evidence {
  private static final int MAX_CHECKS = 20;
  private static final int MAX_PARAMS = 20;

  /**
   * A check that found a violation, or that could not be evaluated.
   *
   * @param source its expression or rule; empty if the dialect does not tell
   * @param param the name of the param that it ran with; empty if there is none
   */
  public record FailedCheck(
      Location location, String source, String param, List<ReadLog.ValueRead> values) {}

  private final Map<List<Object>, FailedCheck> checks = new LinkedHashMap<>();
  private final Map<String, Value> params = new LinkedHashMap<>();
  private boolean closed;

  /** False once further checks would be left out, so that none need be run again. */
  public boolean wantsChecks() {
    return !closed && checks.size() < MAX_CHECKS;
  }

  /** The first note for a check and a param counts. {@code param} is JSON null if there is none. */
  public void failed(Location location, String source, Value param, ReadLog log) {
    if (wantsChecks()) {
      used(param);
      String name = nameOf(param);
      checks.computeIfAbsent(
          List.of(location, source, name),
          unused -> new FailedCheck(location, source, name, log.reads()));
    }
  }

  /** An object that a binding supplies, or the bare parameters of a policy. */
  public void used(Value param) {
    String name = nameOf(param);
    if (!closed && !name.isEmpty() && params.size() < MAX_PARAMS) {
      params.putIfAbsent(name, param);
    }
  }

  private static String nameOf(Value param) {
    if (!(param instanceof MapValue map) || map.size() == 0) {
      return "";
    } else if (StoredObjects.name(map).isEmpty()) {
      return "parameters";
    }
    String namespace = StoredObjects.namespace(map);
    return map.at("kind").text()
        + " "
        + (namespace.isEmpty() ? "" : namespace + "/")
        + StoredObjects.name(map);
  }

  /** Ignores later notes, such as those from a run on the old object. */
  public void close() {
    closed = true;
  }

  public List<FailedCheck> checks() {
    return List.copyOf(checks.values());
  }

  /** By name, such as {@code ConfigMap shop/registries}. */
  public Map<String, Value> params() {
    return Collections.unmodifiableMap(params);
  }
}
