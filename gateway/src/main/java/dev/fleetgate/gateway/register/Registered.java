package dev.fleetgate.gateway.register;

import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import dev.fleetgate.registry.Api;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The webhook configurations that a cluster holds. */
public final class Registered {
  private static final Pattern ROUTE =
      Pattern.compile("/clusters/([^/]+)(/[^/]+)?/(validate|mutate)$");

  private final Map<Hook, MapValue> objects = new EnumMap<>(Hook.class);

  private Registered() {}

  public static Future<Registered> read(Api<Value> api) {
    Registered found = new Registered();
    Future<Registered> done = Future.succeededFuture(found);
    for (Hook hook : Hook.values()) {
      done =
          done.compose(unused -> api.get(hook.resource(), "", Manifests.NAME))
              .map(
                  stored -> {
                    stored.ifPresent(object -> found.objects.put(hook, (MapValue) object));
                    return found;
                  });
    }
    return done;
  }

  Optional<MapValue> object(Hook hook) {
    return Optional.ofNullable(objects.get(hook));
  }

  boolean isEmpty() {
    return objects.isEmpty();
  }

  public boolean suspended() {
    return objects.values().stream().anyMatch(Suspension::isOn);
  }

  boolean failsClosed() {
    return objects.values().stream().anyMatch(Registration::failsClosed);
  }

  /** Whether it names this cluster, and no other. */
  public boolean belongsTo(String cluster) {
    return objects.values().stream()
        .flatMap(Registered::owners)
        .distinct()
        .toList()
        .equals(List.of(cluster));
  }

  /** Whether the API server would send the probe, and fail it if the call fails. */
  public Optional<Boolean> probeFailsClosed() {
    return object(Hook.VALIDATING).stream()
        .flatMap(object -> object.at("webhooks").items().stream())
        .filter(Probe::is)
        .map(webhook -> webhook.at("failurePolicy").text().equals("Fail"))
        .findAny();
  }

  /** The cluster that it was written for, if that is not this one. */
  public Optional<String> otherOwner(String cluster) {
    return objects.values().stream()
        .flatMap(Registered::owners)
        .filter(owner -> !owner.equals(cluster))
        .findFirst();
  }

  /** One written by hand names its cluster only in its URLs. */
  private static Stream<String> owners(MapValue object) {
    return Manifests.owner(object).isEmpty()
        ? object.at("webhooks").items().stream()
            .map(webhook -> ROUTE.matcher(webhook.at("clientConfig").at("url").text()))
            .filter(Matcher::find)
            .map(found -> found.group(1))
        : Stream.of(Manifests.owner(object));
  }

  public Standing compare(Registration wanted) {
    if (isEmpty()) {
      return new Standing(Standing.State.MISSING, "the cluster has no registration");
    }
    List<String> differences = new ArrayList<>();
    otherOwner(wanted.address().cluster())
        .ifPresent(owner -> differences.add("it belongs to cluster \"" + owner + "\""));
    for (Hook hook : Hook.values()) {
      List<String> own = differences(hook, wanted);
      if (!own.isEmpty()) {
        differences.add("the " + hook.kind() + " " + String.join(", ", own));
      }
    }
    Standing.State state = differences.isEmpty() ? Standing.State.IN_STEP : Standing.State.DRIFTED;
    return new Standing(
        suspended() ? Standing.State.SUSPENDED : state, String.join("; ", differences));
  }

  private List<String> differences(Hook hook, Registration registration) {
    MapValue stored = objects.get(hook);
    Optional<MapValue> wanted = registration.object(hook);
    if (stored == null) {
      return wanted.isPresent() ? List.of("is missing") : List.of();
    }
    return wanted.isPresent()
        ? Drift.between(wanted.get(), stored)
        : List.of("is no longer needed");
  }
}
