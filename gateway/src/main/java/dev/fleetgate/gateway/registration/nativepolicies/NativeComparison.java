package dev.fleetgate.gateway.registration.nativepolicies;

import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus.Enforcer;
import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus.PolicyStatus;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the native objects that a cluster holds with those that it should hold. */
final class NativeComparison {
  final DesiredPolicies desired;
  final InstalledPolicies installed;

  /** The probe that proves the installed objects, as they are now, to be loaded. */
  final LoadProbe probe;

  final List<NativeObject> probeObjects;

  /** The policies of which an object is missing, has drifted, or is of another version. */
  final List<DesiredPolicies.Entry> differing = new ArrayList<>();

  /** The digests of the other policies. */
  final Set<String> intact;

  final List<NativeObject> unwanted;
  private final NativeSupport support;
  private final String cluster;

  NativeComparison(
      DesiredPolicies desired,
      InstalledPolicies installed,
      NativeSupport support,
      String cluster,
      boolean suspended) {
    this.support = support;
    this.cluster = cluster;
    this.desired = desired;
    this.installed = installed;
    this.probe = new LoadProbe(installed.revision());
    this.probeObjects = desired.probeObjects(probe, cluster, support);
    // A suspension is no drift. It ends for the policies before it ends for the webhooks.
    InstalledPolicies effective = suspended ? installed.resumed() : installed;
    Map<Boolean, List<DesiredPolicies.Entry>> byState =
        desired.entries().stream()
            .collect(
                Collectors.partitioningBy(
                    entry -> entry.objects().stream().allMatch(effective::holds)));
    differing.addAll(byState.getOrDefault(false, List.of()));
    this.intact =
        byState.getOrDefault(true, List.of()).stream()
            .map(DesiredPolicies.Entry::digest)
            .collect(Collectors.toSet());
    Set<NativeObject.Id> wanted =
        Stream.concat(desired.objects().stream(), probeObjects.stream())
            .map(NativeObject::id)
            .collect(Collectors.toSet());
    this.unwanted = installed.all().stream().filter(each -> !wanted.contains(each.id())).toList();
  }

  /** The desired objects, and a probe whose token depends on nothing else. */
  List<MapValue> manifests() {
    LoadProbe stable = new LoadProbe(NativeObject.digest(ListValue.ofStrings(desired.digests())));
    return Stream.concat(
            desired.objects().stream(), desired.probeObjects(stable, cluster, support).stream())
        .map(NativeObject::content)
        .toList();
  }

  boolean probeIsCurrent() {
    return probeObjects.stream().allMatch(installed::holds);
  }

  /** Whether writing it would replace an earlier version, on which webhooks may have relied. */
  boolean isOutdated(DesiredPolicies.Entry entry) {
    return entry.objects().stream().anyMatch(installed::holdsOtherVersion);
  }

  /**
   * @param covered the digests that the cluster's webhooks rely on
   */
  List<String> differences(Set<String> covered) {
    List<String> differences = new ArrayList<>();
    if (!differing.isEmpty()) {
      differences.add("policies whose objects are missing or differ: " + differing.size());
    }
    long unseen = intact.stream().filter(digest -> !covered.contains(digest)).count();
    if (unseen > 0) {
      differences.add("policies that were not seen to act yet: " + unseen);
    }
    if (!unwanted.isEmpty()) {
      differences.add("objects that are no longer wanted: " + unwanted.size());
    }
    return differences;
  }

  /**
   * @param failures why a policy's objects were not written, by its digest
   */
  List<PolicyStatus> policies(Set<String> covered, Map<String, String> failures) {
    List<PolicyStatus> all = new ArrayList<>();
    for (DesiredPolicies.Entry entry : desired.entries()) {
      String reason =
          !intact.contains(entry.digest())
              ? failures.getOrDefault(entry.digest(), "its native objects are missing or differ")
              : covered.contains(entry.digest())
                  ? ""
                  : "its native objects were not seen to act yet";
      all.add(
          reason.isEmpty()
              ? entry.statusInCluster()
              : PolicyStatus.of(entry.source(), Enforcer.GATEWAY, reason));
    }
    all.addAll(desired.statusOfOthers());
    all.sort(Comparator.comparing(PolicyStatus::set).thenComparing(PolicyStatus::policy));
    return List.copyOf(all);
  }
}
