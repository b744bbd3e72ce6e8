package dev.fleetgate.gateway.cli.snapshot;

import com.google.common.base.Splitter;
import com.google.common.collect.Multimaps;
import dev.fleetgate.gateway.audit.ListPager;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.Plurals;
import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.gateway.facts.RetryingFactFetcher;
import dev.fleetgate.gateway.facts.snapshot.DiscoveryPages;
import dev.fleetgate.gateway.facts.snapshot.SnapshotWriter;
import dev.fleetgate.gateway.facts.snapshot.ValueDigests;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.WatchScope;
import dev.fleetgate.registry.snapshot.CapturedPart;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Takes one snapshot. It holds one page of objects at a time, and the names of one kind. */
public final class ClusterCapture {
  private static final int CALLS_PER_SECOND = 100;
  private static final GroupVersionKind SECRET = new GroupVersionKind("v1", "Secret");

  /** Their controllers name them after the owner, without a {@code generateName}. */
  private static final Set<String> NAMED_BY_OWNER =
      Set.of("ReplicaSet", "Job", "ControllerRevision");

  /**
   * What was written.
   *
   * @param remarks on what the snapshot cannot answer
   */
  public record Taken(int objects, List<String> remarks) {}

  private final String cluster;
  private final ClusterState state;
  private final Engine engine;
  private final RateLimitedClient client = new RateLimitedClient(CALLS_PER_SECOND);
  private final List<String> namespaces = new ArrayList<>();
  private final List<CapturedPart> parts = new ArrayList<>();
  private final Map<CapturePlan.Purpose, Set<String>> refused =
      new EnumMap<>(CapturePlan.Purpose.class);
  private final List<String> remarks = new ArrayList<>();
  private int objects;

  public ClusterCapture(String cluster, ClusterState state, Engine engine) {
    this.cluster = cluster;
    this.state = state;
    this.engine = engine;
  }

  /** After an exception, what was written is no valid snapshot. */
  public Taken writeTo(Writer out, CaptureOptions options) throws CannotRunException {
    try {
      ResourceEndpoint all = BuiltInKinds.find(GroupVersionKind.NAMESPACE).orElseThrow();
      list(all, "", "", namespace -> namespaces.add(StoredObjects.name(namespace)));
    } catch (ApiException error) {
      throw failure("namespaces", error);
    }
    DiscoveryPages discovery = discover();
    CapturePlan plan = new CapturePlan(engine, discovery.served(), namespaces, options);
    SnapshotWriter writer = new SnapshotWriter(out, cluster, discovery);
    for (Collection<CapturePlan.Step> ofKind :
        Multimaps.index(plan.steps(), CapturePlan.Step::resource).asMap().values()) {
      captureKind(ofKind, writer);
    }
    writer.finish(parts);
    remarks.addAll(plan.remarks());
    refused.forEach(
        (purpose, resources) ->
            remarks.add(
                "the credentials may not list %s, so review cannot tell %s; give an administrator's --kubeconfig"
                    .formatted(
                        String.join(", ", resources),
                        purpose == CapturePlan.Purpose.EXISTING
                            ? "an UPDATE of those from a CREATE"
                            : "what depends on those")));
    return new Taken(objects, remarks);
  }

  /** Only an aggregated API may be down. */
  private DiscoveryPages discover() throws CannotRunException {
    RetryingFactFetcher fetcher = new RetryingFactFetcher(state.facts(), client);
    Map<String, String> failures = new TreeMap<>();
    DiscoveryPages pages =
        DiscoveryPages.collect(
            path -> {
              Fact fact = fetcher.fetch(new FactKey.ServerDocument(path));
              if (fact instanceof Fact.Unavailable unavailable) {
                failures.put(path, unavailable.cause());
              }
              return fact instanceof Fact.Found found
                  ? Optional.of(found.value())
                  : Optional.empty();
            });
    for (Map.Entry<String, String> failure : failures.entrySet()) {
      String text = "cannot read " + failure.getKey() + ": " + failure.getValue();
      List<String> path = Splitter.on('/').omitEmptyStrings().splitToList(failure.getKey());
      if (path.size() != 3 || Plurals.isBuiltInGroup(path.get(1))) {
        throw new CannotRunException(text);
      }
      remarks.add(text);
    }
    return pages;
  }

  private void captureKind(Collection<CapturePlan.Step> steps, SnapshotWriter writer)
      throws CannotRunException {
    Set<List<String>> written = new HashSet<>();
    List<CapturedPart> done = new ArrayList<>();
    for (CapturePlan.Step step : steps) {
      if (done.stream().anyMatch(part -> part.covers(step.scope()))) {
        continue;
      }
      try {
        done.add(capture(step, written, writer));
      } catch (ApiException error) {
        String resource = CapturePlan.nameOf(step.resource());
        if (step.purpose() == CapturePlan.Purpose.REQUIRED
            || error.reason() != ApiException.Reason.FORBIDDEN) {
          throw failure(resource, error);
        }
        refused.computeIfAbsent(step.purpose(), any -> new TreeSet<>()).add(resource);
      }
    }
    parts.addAll(done);
  }

  private CapturedPart capture(
      CapturePlan.Step step, Set<List<String>> written, SnapshotWriter writer) {
    Set<CapturedPart.NamePrefix> leftOut =
        new TreeSet<>(
            Comparator.comparing(CapturedPart.NamePrefix::namespace)
                .thenComparing(CapturedPart.NamePrefix::prefix));
    read(
        step,
        object -> {
          String namespace = StoredObjects.namespace(object);
          String name = StoredObjects.name(object);
          String prefix =
              step.purpose() == CapturePlan.Purpose.EXISTING ? generatedPrefix(object) : "";
          if (!prefix.isEmpty()) {
            leftOut.add(new CapturedPart.NamePrefix(namespace, prefix));
          } else if (written.add(List.of(namespace, name))) {
            FactKey key = new FactKey.Named(ObjectType.of(object), namespace, name);
            Value masked = engine.policies().sensitiveFields().mask(key, object);
            writer.add(
                step.purpose().needsValues() ? masked : ValueDigests.withhold((MapValue) masked));
            objects++;
          }
        });
    return new CapturedPart(step.scope(), List.copyOf(leftOut));
  }

  /** Empty unless the name was generated. No manifest has such a name, and they come and go. */
  private static String generatedPrefix(Value object) {
    Value metadata = object.at("metadata");
    Stream<String> owners =
        metadata.at("ownerReferences").items().stream()
            .filter(owner -> NAMED_BY_OWNER.contains(object.at("kind").text()))
            .map(owner -> owner.at("name").text() + "-");
    return Stream.concat(Stream.of(metadata.at("generateName").text()), owners)
        .filter(prefix -> !prefix.isEmpty() && StoredObjects.name(object).startsWith(prefix))
        .findFirst()
        .orElse("");
  }

  private void read(CapturePlan.Step step, Consumer<Value> action) {
    ResourceEndpoint resource = step.resource();
    WatchScope scope = step.scope();
    boolean everywhere = resource.namespaced() && scope.namespace().isEmpty();
    // The gateway's role grants Secrets by name, which does not allow a list.
    if (scope.name().isEmpty() || (everywhere && !resource.kind().equals(SECRET))) {
      list(
          resource,
          scope.namespace(),
          scope.labelSelector(),
          object -> {
            if (scope.name().isEmpty() || scope.name().equals(StoredObjects.name(object))) {
              action.accept(object);
            }
          });
      return;
    }
    for (String namespace : everywhere ? namespaces : List.of(scope.namespace())) {
      client.await(() -> state.api().get(resource, namespace, scope.name())).ifPresent(action);
    }
  }

  private void list(
      ResourceEndpoint resource, String namespace, String selector, Consumer<MapValue> action) {
    new ListPager(state.api(), client, resource, namespace, selector).forEach(action);
  }

  private static CannotRunException failure(String resource, ApiException error) {
    boolean forbidden = error.reason() == ApiException.Reason.FORBIDDEN;
    return new CannotRunException(
        "cannot read "
            + resource
            + ": "
            + error.text()
            + (forbidden ? "; give an administrator's --kubeconfig" : ""));
  }
}
