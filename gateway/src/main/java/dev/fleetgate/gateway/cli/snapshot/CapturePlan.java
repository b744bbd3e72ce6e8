package dev.fleetgate.gateway.cli.snapshot;

import dev.fleetgate.gateway.facts.Plurals;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.OwnerReads;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.load.UnavailablePolicy;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.simulation.ApiServerSimulation;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.ResourceRead;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.WatchScope;
import dev.fleetgate.registry.snapshot.ServedResources;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Which objects a snapshot is to hold, in an order that depends only on what they are. */
final class CapturePlan {
  /** Why objects are wanted. An earlier purpose is served first. */
  enum Purpose {
    /** Without them the snapshot is of no use. */
    REQUIRED,
    /** Some verdicts need them, but the gateway's own role may not list them. */
    USEFUL,
    /** An exemption may follow one to its Pods. They are in every namespace, and seldom read. */
    OWNER,
    /** A manifest that names one is an UPDATE. */
    EXISTING;

    boolean needsValues() {
      return this == REQUIRED || this == USEFUL;
    }
  }

  record Step(ResourceEndpoint resource, WatchScope scope, Purpose purpose) {}

  private static final Comparator<Step> ORDER =
      Comparator.<Step, String>comparing(step -> step.scope.kind().toString())
          .thenComparing(Step::purpose)
          .thenComparing(step -> step.scope.namespace())
          .thenComparing(step -> step.scope.name())
          .thenComparing(step -> step.scope.labelSelector());

  /** They change all the time, and nobody applies them. */
  private static final Set<String> FLEETING =
      Set.of("events", "events.events.k8s.io", "leases.coordination.k8s.io");

  private static final Set<String> WORKLOADS =
      Set.of(
          "replicationcontrollers",
          "deployments.apps",
          "replicasets.apps",
          "daemonsets.apps",
          "statefulsets.apps",
          "jobs.batch",
          "cronjobs.batch");

  private final ServedResources served;
  private final List<ResourceEndpoint> stored;
  private final List<String> namespaces;
  private final Set<Step> steps = new TreeSet<>(ORDER);
  private final Set<String> remarks = new LinkedHashSet<>();

  CapturePlan(
      Engine engine, ServedResources served, List<String> namespaces, CaptureOptions options)
      throws CannotRunException {
    this.served = served;
    this.namespaces = namespaces;
    this.stored =
        served.catalog().resources().stream().flatMap(each -> each.versions().stream()).toList();
    addWhole(ObjectType.NAMESPACE, Purpose.REQUIRED);
    ApiServerSimulation.TYPES_READ.forEach(type -> addWhole(type, Purpose.USEFUL));
    addWhole(ObjectType.CUSTOM_RESOURCE_DEFINITION, Purpose.USEFUL);
    PolicyIndex policies = engine.policies();
    for (Read read : policies.reads()) {
      add(read, Purpose.REQUIRED);
    }
    OwnerReads owners = OwnerReads.of(policies, engine);
    for (Read inExemptedNamespace : owners.cached()) {
      add(inExemptedNamespace, Purpose.USEFUL);
    }
    for (Read anywhere : owners.named()) {
      add(anywhere, Purpose.OWNER);
    }
    for (ScopedPolicy<Policy> scoped : policies.all()) {
      addAccess(scoped);
      if (options.existing() && !(scoped.policy() instanceof UnavailablePolicy)) {
        addExisting(scoped);
      }
    }
    for (String name : options.resources()) {
      addNamed(name);
    }
  }

  List<Step> steps() {
    return List.copyOf(steps);
  }

  /** What the policies read that no snapshot can answer. */
  Set<String> remarks() {
    return remarks;
  }

  private void addWhole(ObjectType type, Purpose purpose) {
    ResourceEndpoint resource =
        served.all().get(new GroupVersionKind(type.apiVersion(), type.kind()));
    if (resource != null) {
      add(resource, List.of(), WatchScope.all(resource.kind()), purpose);
    }
  }

  private void add(Read read, Purpose purpose) throws CannotRunException {
    if (served.isUnknown(read.type().apiVersion())) {
      throw new CannotRunException("a policy reads " + read.type() + ", whose API does not answer");
    }
    GroupVersionKind kind = new GroupVersionKind(read.type().apiVersion(), read.type().kind());
    ResourceEndpoint resource = served.all().get(kind);
    if (resource != null) {
      add(
          resource,
          read.tenant(),
          new WatchScope(kind, read.namespace(), read.name(), read.selector().query()),
          purpose);
    }
  }

  /** A tenant's policy sees only its own namespaces, and so adds nothing outside them. */
  private void add(
      ResourceEndpoint resource, List<NameGlob> tenant, WatchScope scope, Purpose purpose) {
    List<String> places;
    if (tenant.isEmpty()) {
      places = List.of(resource.namespaced() ? scope.namespace() : "");
    } else {
      places =
          namespaces.stream()
              .filter(name -> resource.namespaced() && NameGlob.anyMatches(tenant, name))
              .filter(name -> scope.namespace().isEmpty() || scope.namespace().equals(name))
              .toList();
    }
    for (String namespace : places) {
      steps.add(
          new Step(
              resource,
              new WatchScope(scope.kind(), namespace, scope.name(), scope.labelSelector()),
              purpose));
    }
  }

  private void addAccess(ScopedPolicy<Policy> scoped) {
    Requirements needs = scoped.policy().requirements();
    List<NameGlob> tenant = scoped.scope().namespaces();
    if (needs.access().contains(RequiredAccess.AUTHORIZATION)) {
      remark(scoped, "asks what a user may do");
    }
    if (needs.seesSecrets() || needs.reads().stream().anyMatch(Read::byProvider)) {
      remark(scoped, "may read a Secret's values");
    }
    if (needs.access().contains(RequiredAccess.CUSTOM_RESOURCES)) {
      stored.stream()
          .filter(resource -> !Plurals.isBuiltInGroup(resource.kind().group()))
          .forEach(
              resource -> add(resource, tenant, WatchScope.all(resource.kind()), Purpose.USEFUL));
    }
    for (ResourceRead read : needs.byResource()) {
      ApiResource wanted = read.resource();
      if (wanted.group().equals(MatchRule.ANY) || wanted.resource().equals(MatchRule.ANY)) {
        remark(scoped, "computes which resource it reads, so name those with --include");
        continue;
      }
      // The gateway's role may allow only a get, and then a list is refused.
      Purpose purpose = read.list() ? Purpose.REQUIRED : Purpose.USEFUL;
      served.all().values().stream()
          .filter(resource -> nameOf(resource).equals(wanted.toString()))
          .filter(
              resource ->
                  wanted.version().equals(MatchRule.ANY)
                      || resource.kind().apiVersion().equals(wanted.apiVersion()))
          .forEach(
              resource ->
                  add(
                      resource,
                      tenant,
                      new WatchScope(resource.kind(), read.namespace(), "", ""),
                      purpose));
    }
  }

  private void remark(ScopedPolicy<Policy> scoped, String what) {
    remarks.add(
        "%s:%s %s; where its verdict depends on what the snapshot lacks, review cannot tell"
            .formatted(scoped.scope().set(), scoped.policy().name(), what));
  }

  /** An update of a workload also decides which Pods it makes. */
  private void addExisting(ScopedPolicy<Policy> scoped) {
    List<MatchRule> rules = scoped.policy().matchRules();
    boolean judgesPods =
        stored.stream()
            .anyMatch(resource -> nameOf(resource).equals("pods") && judges(rules, resource));
    for (ResourceEndpoint resource : stored) {
      String name = nameOf(resource);
      if (!FLEETING.contains(name)
          && (judges(rules, resource) || (judgesPods && WORKLOADS.contains(name)))) {
        add(
            resource,
            scoped.scope().namespaces(),
            WatchScope.all(resource.kind()),
            name.equals("configmaps") && namesUpdatesOf(resource, rules)
                ? Purpose.USEFUL
                : Purpose.EXISTING);
      }
    }
  }

  /** A policy that names the kind may compute with its old values, unlike one for every kind. */
  private static boolean namesUpdatesOf(ResourceEndpoint resource, List<MatchRule> rules) {
    ResourceEndpoint unnamed =
        new ResourceEndpoint(new GroupVersionKind("v1", "Unnamed"), "unnamed", true);
    return rules.stream()
        .anyMatch(
            rule ->
                covers(rule, Operation.UPDATE, resource)
                    && !covers(rule, Operation.UPDATE, unnamed));
  }

  private static boolean judges(List<MatchRule> rules, ResourceEndpoint resource) {
    return Stream.of(Operation.CREATE, Operation.UPDATE)
        .anyMatch(operation -> rules.stream().anyMatch(rule -> covers(rule, operation, resource)));
  }

  private static boolean covers(MatchRule rule, Operation operation, ResourceEndpoint resource) {
    ObjectType type = new ObjectType(resource.kind().apiVersion(), resource.kind().kind());
    return rule.covers(operation, type, resource.plural(), "", resource.namespaced(), true);
  }

  private void addNamed(String name) throws CannotRunException {
    List<ResourceEndpoint> versions =
        stored.stream().filter(resource -> nameOf(resource).equals(name)).toList();
    if (versions.isEmpty()) {
      throw new CannotRunException(
          "--include needs a resource such as ingresses.networking.k8s.io, and the cluster has no \""
              + name
              + "\""
              + Spelling.suggest(name, stored.stream().map(CapturePlan::nameOf).toList()));
    }
    versions.forEach(
        resource -> add(resource, List.of(), WatchScope.all(resource.kind()), Purpose.REQUIRED));
  }

  static String nameOf(ResourceEndpoint resource) {
    return ApiResource.of(resource.kind().apiVersion(), resource.plural()).toString();
  }
}
