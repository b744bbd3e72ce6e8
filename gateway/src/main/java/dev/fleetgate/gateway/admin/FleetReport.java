package dev.fleetgate.gateway.admin;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.fleet.AdmissionRoute;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.ClusterFileError;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.fleet.discovery.SourceStatus;
import dev.fleetgate.gateway.fleet.routes.RouteHistory;
import dev.fleetgate.gateway.policyset.SetStatus;
import dev.fleetgate.gateway.registration.RegistrationReconciler;
import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.support.MemoryBudget;
import java.util.ArrayList;
import java.util.List;

/** The body of {@code /api/v1/clusters}. */
final class FleetReport {
  private FleetReport() {}

  static MapValue of(
      Fleet fleet, RegistrationReconciler registrations, ClusterAccessReport access) {
    return MapValue.builder()
        .put(
            "config",
            MapValue.builder()
                .put("valid", fleet.errors().isEmpty())
                .put("refused", fleet.problems().configRefused())
                .put("revision", fleet.revision())
                .put("digest", fleet.compiled().digest())
                .put("loadedAt", fleet.loadedAt().toString())
                .put("errors", ListValue.from(fleet.errors(), Problem::describe))
                .put("warnings", ListValue.from(fleet.warnings(), Problem::describe))
                .put(
                    "withoutEffect",
                    ListValue.from(fleet.problems().withoutEffect(), Problem::describe))
                .build())
        .put("policySets", ListValue.from(fleet.policySets(), SetStatus::describe))
        .put("rbac", access.rbac())
        .put("memoryBudget", memoryBudget())
        .put("sources", ListValue.from(fleet.sources(), SourceStatus::describe))
        .put(
            "clusters",
            ListValue.from(
                fleet.clusters().values(), each -> cluster(each, fleet, registrations, access)))
        .put("removedClusters", ListValue.from(fleet.removed(), FleetReport::removed))
        .build();
  }

  private static MapValue removed(AdmissionRoute route) {
    return MapValue.builder()
        .put("name", route.name())
        .put("state", EnumNames.of(route.history().reason()))
        .put("judged", route.kind() != AdmissionRoute.Kind.UNCHECKED)
        .put("fix", AdmissionRoute.howToEnd(route.name()))
        .build();
  }

  private static MapValue cluster(
      ClusterContext context,
      Fleet fleet,
      RegistrationReconciler registrations,
      ClusterAccessReport access) {
    MapValue.Builder cluster = cluster(context);
    List<ClusterFileError> fileErrors = fleet.problems().of(context.name());
    if (!fileErrors.isEmpty()) {
      cluster.put("fileErrors", ListValue.from(fileErrors, ClusterFileError::describe));
    }
    access.addTo(cluster, context.name());
    registrations.describe(context.name()).ifPresent(found -> cluster.put("registration", found));
    NativeStatus status = registrations.nativeStatus(context.name());
    if (status.state() != NativeStatus.State.OFF) {
      cluster.put("native", status.describe());
    }
    context.state().tunnels().ifPresent(tunnels -> cluster.put("agents", tunnels.size()));
    RouteHistory history = requireNonNull(fleet.routes().get(context.name())).history();
    if (history.hasEarlierCredential()) {
      cluster.put("acceptsEarlier", ListValue.ofStrings(history.earlierNames()));
    }
    return cluster.build();
  }

  private static MapValue.Builder cluster(ClusterContext context) {
    ClusterConfig config = context.policies().config();
    return MapValue.builder()
        .put("name", config.name())
        .put("labels", config.labels())
        .put("type", type(config))
        .putUnlessEmpty("origin", origin(config.source()))
        .putUnlessEmpty(
            "error",
            config.source() instanceof ClusterConfig.Source.Refused refused
                ? refused.cause()
                : context.state().identityMismatch().orElse(""))
        .put("failurePolicy", config.ignoreUnavailable() ? "Ignore" : "Fail")
        .put("observe", config.observe())
        .put("policySets", ListValue.ofStrings(context.policies().policySets()))
        .put(
            "unavailablePolicySets",
            ListValue.ofStrings(context.policies().unavailableSets().keySet()))
        .put("stagedPolicySets", context.compiled().sources().describe(stagedSets(context)))
        .put("pendingPolicySets", context.compiled().sources().describe(context.pendingSets()))
        .put("policies", context.policies().engine().policies().size())
        .put("caches", caches(context));
  }

  /** Those with a rollout, whose revision here may not be that of their files. */
  private static List<String> stagedSets(ClusterContext context) {
    return context.compiled().config().policySets().stream()
        .filter(set -> set.rollout() != null)
        .map(PolicySetConfig::name)
        .filter(context.policies().policySets()::contains)
        .toList();
  }

  private static String type(ClusterConfig config) {
    if (config.hasAgent()) {
      return "agent";
    }
    return config.isSnapshot() ? "snapshot" : "kubeconfig";
  }

  private static ListValue caches(ClusterContext context) {
    List<Value> caches = new ArrayList<>();
    context.state().watches().fleetCaches().forEach(cache -> caches.add(cache(cache).build()));
    // RBAC has no patterns, so a tenant's new namespace has no Role until this is run.
    String grant =
        "run: fleetgate register --config FILE --cluster %s --rbac --apply --kubeconfig ADMIN_KUBECONFIG"
            .formatted(context.name());
    context.forEachTenantCache(
        (set, cache) -> {
          String fix = cache.state() == CacheStatus.State.FORBIDDEN ? grant : "";
          caches.add(cache(cache).put("set", set).putUnlessEmpty("fix", fix).build());
        });
    return ListValue.copyOf(caches);
  }

  private static String origin(ClusterConfig.Source source) {
    if (source instanceof ClusterConfig.Source.Found found) {
      return found.origin();
    }
    return source instanceof ClusterConfig.Source.Refused refused ? refused.origin() : "";
  }

  private static MapValue memoryBudget() {
    MemoryBudget budget = MemoryBudget.ofHeap();
    return MapValue.builder()
        .put("bytes", budget.limit())
        .put("cacheBytes", budget.cacheLimit())
        .put("usedBytes", budget.used())
        .build();
  }

  private static MapValue.Builder cache(CacheStatus cache) {
    return MapValue.builder()
        .put("apiVersion", cache.kind().apiVersion())
        .put("kind", cache.kind().kind())
        .put("state", EnumNames.of(cache.state()))
        .put("objects", cache.objects())
        .put("bytes", cache.bytes())
        .putUnlessEmpty("detail", cache.detail());
  }
}
