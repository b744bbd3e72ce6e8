package dev.fleetgate.policies.dialect.sigstore;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The kinds whose images the policy controller judges. */
enum PodSpecKind {
  POD("", "pods", "spec"),
  REPLICA_SET("apps", "replicasets", "spec.template.spec"),
  DEPLOYMENT("apps", "deployments", "spec.template.spec"),
  STATEFUL_SET("apps", "statefulsets", "spec.template.spec"),
  DAEMON_SET("apps", "daemonsets", "spec.template.spec"),
  JOB("batch", "jobs", "spec.template.spec"),
  CRON_JOB("batch", "cronjobs", "spec.jobTemplate.spec.template.spec");

  private static final String EPHEMERAL = "ephemeralcontainers";

  private final String group;
  private final String resource;
  private final ImmutableList<String> podSpecPath;

  PodSpecKind(String group, String resource, String podSpecPath) {
    this.group = group;
    this.resource = resource;
    this.podSpecPath = ImmutableList.copyOf(Splitter.on('.').split(podSpecPath));
  }

  static Optional<PodSpecKind> of(String group, String resource) {
    for (PodSpecKind kind : values()) {
      if (kind.resource.equals(resource) && kind.group.equals(group)) {
        return Optional.of(kind);
      }
    }
    return Optional.empty();
  }

  /** Empty for a request that cannot bring an image, such as a deletion or a change of status. */
  static Optional<PodSpecKind> of(Target target) {
    boolean writes =
        target.operation() == Operation.CREATE || target.operation() == Operation.UPDATE;
    String part = target.subResource();
    return of(target.resource().group(), target.resource().resource())
        .filter(kind -> writes && (part.isEmpty() || (kind == POD && part.equals(EPHEMERAL))));
  }

  Stream<MatchRule> matchRules() {
    MatchRule main =
        MatchRule.ofResource(Set.of(Operation.CREATE, Operation.UPDATE), group, resource);
    return this == POD
        ? Stream.of(main, MatchRule.ofResource(Set.of(Operation.UPDATE), "", "pods/" + EPHEMERAL))
        : Stream.of(main);
  }

  List<String> podSpecPath() {
    return podSpecPath;
  }

  Value podSpecOf(Value object) {
    Value part = object;
    for (String key : podSpecPath) {
      part = part.at(key);
    }
    return part;
  }

  @Override
  public String toString() {
    return group.isEmpty() ? resource : resource + "." + group;
  }
}
