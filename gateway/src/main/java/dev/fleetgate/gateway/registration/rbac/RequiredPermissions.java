package dev.fleetgate.gateway.registration.rbac;

import static dev.fleetgate.gateway.registration.webhooks.WebhookExclusions.LEASES;
import static dev.fleetgate.gateway.registration.webhooks.WebhookExclusions.LEASE_GROUP;
import static dev.fleetgate.policies.model.match.MatchRule.ANY;

import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.facts.Plurals;
import dev.fleetgate.gateway.facts.WatchPlan;
import dev.fleetgate.gateway.fleet.leader.LeaderElections;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.manifests.Manifests;
import dev.fleetgate.gateway.registration.nativepolicies.NativeKind;
import dev.fleetgate.gateway.registration.webhooks.CollectionReader;
import dev.fleetgate.gateway.registration.webhooks.Probe;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.gateway.registration.webhooks.WebhookKind;
import dev.fleetgate.policies.engine.OwnerReads;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.ResourceRead;
import dev.fleetgate.policies.spi.policy.Validator;
import dev.fleetgate.registry.BuiltInKinds;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceCatalog;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.WatchScope;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The least permissions that the gateway needs in one cluster. A tenant's policies add permissions
 * only in its namespaces.
 */
public final class RequiredPermissions {
  private static final List<String> CACHING = List.of("get", "list", "watch");

  private final Set<Permission> permissions = new TreeSet<>(Permission.ORDER);
  private final Set<String> remarks = new LinkedHashSet<>();
  private final List<ResourceEndpoint> served;
  private final @Nullable Set<String> existing;
  private final Set<String> ofTenants = new HashSet<>();
  private final boolean allSetsLoaded;
  private boolean wantsDiscovery;
  private boolean wantsNamespaces;

  /** Where verbs are granted. An empty namespace or name means all. */
  private record Grant(String namespace, String name, List<String> verbs) {
    static Grant in(String namespace, String... verbs) {
      return new Grant(namespace, "", List.of(verbs));
    }
  }

  /**
   * @param existing the cluster's namespaces, or null if they are not known
   */
  private RequiredPermissions(
      CompiledConfig compiled,
      CompiledConfig.ClusterPolicies policies,
      boolean audits,
      List<ResourceEndpoint> served,
      @Nullable Set<String> existing) {
    this.served = served;
    this.existing = existing;
    this.allSetsLoaded = policies.unavailableSets().isEmpty();
    allow("", "namespaces", new Grant("", "", CACHING));
    Set<Read> cached = new HashSet<>(policies.engine().policies().reads());
    for (PolicyIndex coming : comingPolicies(compiled, policies)) {
      cached.addAll(coming.reads());
      coming.all().forEach(this::allowAccess);
    }
    if (compiled.audit().scheduled()) {
      cached.addAll(policies.auditPolicies().get().reads());
    }
    List<PolicyIndex> exempted = comingPolicies(compiled, policies);
    exempted.add(policies.engine().policies());
    for (PolicyIndex index : exempted) {
      OwnerReads owners = OwnerReads.of(index, policies.engine());
      cached.addAll(owners.cached());
      read(owners.named(), List.of("get"));
      read(owners.listed(), List.of("list"));
    }
    read(cached, CACHING);
    policies.engine().policies().all().forEach(this::allowAccess);
    if (audits || compiled.audit().scheduled()) {
      allowAudit(policies.auditPolicies().get(), compiled.audit());
    }
    boolean registers = policies.config().webhook().managed();
    for (WebhookKind hook : WebhookKind.values()) {
      // Unlike a POST, a server-side apply that creates can be authorized by name.
      List<String> verbs = registers ? List.of("get", "create", "patch", "update") : List.of("get");
      allow(WebhookKind.GROUP, hook.resource().plural(), new Grant("", Manifests.NAME, verbs));
    }
    if (registers) {
      String mutating = WebhookKind.MUTATING.resource().plural();
      allow(WebhookKind.GROUP, mutating, new Grant("", Manifests.NAME, List.of("delete")));
      permissions.add(Permission.TO_PROBE);
      ofTenants.remove(Permission.TO_PROBE.namespace());
    }
    if (policies.config().webhook().nativePolicies()) {
      allowNative(registers);
    }
    String namespace = compiled.server().leaseNamespace();
    if (namespace != null && (registers || compiled.audit().scheduled())) {
      ofTenants.remove(namespace);
      String lease = LeaderElections.leaseName(policies.config().name());
      allow(LEASE_GROUP, LEASES, Grant.in(namespace, "create"));
      allow(LEASE_GROUP, LEASES, new Grant(namespace, lease, List.of("get", "update")));
    }
  }

  /**
   * Asks the cluster only for the plurals of custom kinds and for tenants' namespaces. If it does
   * not answer, the result has a remark about that.
   *
   * @param audits whether to allow for audits even if none is scheduled
   */
  public static Future<RequiredPermissions> of(
      CompiledConfig compiled,
      CompiledConfig.ClusterPolicies policies,
      boolean audits,
      Supplier<ClusterApi<Value>> api) {
    RequiredPermissions offline =
        new RequiredPermissions(compiled, policies, audits, List.of(), null);
    if (!offline.wantsDiscovery && !offline.wantsNamespaces) {
      return Future.succeededFuture(offline);
    }
    ClusterApi<Value> cluster = api.get();
    Future<Set<String>> namespaces =
        offline.wantsNamespaces ? namespaces(cluster) : Future.succeededFuture(Set.of());
    // Tenants need discovery too, as the offline pass skipped their patterns' namespaces.
    Future<List<ResourceEndpoint>> served =
        cluster.discover(group -> true).map(RequiredPermissions::resources);
    return Future.join(namespaces, served)
        .transform(
            unused -> {
              RequiredPermissions required =
                  new RequiredPermissions(
                      compiled,
                      policies,
                      audits,
                      served.otherwise(List.of()).result(),
                      namespaces.result());
              if (served.failed() && required.wantsDiscovery) {
                required.remarks.add(
                    "discovery failed: " + RegistrationException.describe(served.cause()));
              }
              if (namespaces.failed()) {
                required.remarks.add(
                    "the namespaces could not be listed, so a tenant gets Roles only in those that it names in full: "
                        + RegistrationException.describe(namespaces.cause()));
              }
              return Future.succeededFuture(required);
            });
  }

  private static Future<Set<String>> namespaces(ClusterApi<Value> api) {
    return CollectionReader.all(
            api, BuiltInKinds.find(GroupVersionKind.NAMESPACE).orElseThrow(), "")
        .map(
            all ->
                all.stream()
                    .filter(namespace -> !StoredObjects.isBeingDeleted(namespace))
                    .map(StoredObjects::name)
                    .collect(Collectors.toSet()));
  }

  private static List<ResourceEndpoint> resources(ResourceCatalog catalog) {
    return catalog.resources().stream().flatMap(stored -> stored.versions().stream()).toList();
  }

  /** Sorted, and without those that another one includes. */
  public List<Permission> permissions() {
    Map<String, List<Permission>> byNamespace =
        permissions.stream().collect(Collectors.groupingBy(Permission::namespace));
    return permissions.stream()
        .filter(
            one ->
                Stream.of("", one.namespace())
                    .flatMap(namespace -> byNamespace.getOrDefault(namespace, List.of()).stream())
                    .noneMatch(wide -> !wide.equals(one) && wide.includes(one)))
        .toList();
  }

  /** Whether the Role in this namespace exists only because of a tenant's policies. */
  boolean isOnlyForTenants(String namespace) {
    return ofTenants.contains(namespace);
  }

  /** False if a tenant's policies or namespaces are not known, so that its Roles must stay. */
  boolean isComplete() {
    return allSetsLoaded && (!wantsNamespaces || existing != null);
  }

  public List<String> remarks() {
    List<String> all = new ArrayList<>(remarks);
    if (Stream.of("get", "list")
        .map(verb -> new Permission("", "", "secrets", "", verb))
        .anyMatch(secrets -> permissions.stream().anyMatch(each -> each.includes(secrets)))) {
      all.add("the policies read or audit Secrets, so the role can read them all");
    }
    return all;
  }

  /** The fleet's params stay in the ClusterRole, so that it covers future namespaces too. */
  private void read(Set<Read> reads, List<String> verbs) {
    WatchPlan plan = new WatchPlan(reads);
    plan.ofFleet().forEach(scope -> read(scope, "", verbs));
    for (List<NameGlob> tenant : plan.tenants()) {
      for (String namespace : namespacesOf(tenant)) {
        plan.ofTenant(tenant, namespace).forEach(scope -> read(scope, namespace, verbs));
      }
    }
    if (reads.stream()
        .anyMatch(
            read ->
                !read.tenant().isEmpty()
                    && read.type().equals(ObjectType.CUSTOM_RESOURCE_DEFINITION))) {
      remarks.add(
          "a tenant's policy reads CustomResourceDefinitions, which no role grants for a tenant's sake");
    }
  }

  /** The namespaces of a set's permissions. For a fleet's set it is "", which means all. */
  private Set<String> namespacesOf(List<NameGlob> tenant) {
    if (tenant.isEmpty()) {
      return Set.of("");
    }
    wantsNamespaces = true;
    Set<String> names = new TreeSet<>();
    for (NameGlob glob : tenant) {
      String literal = glob.literal().orElse(null);
      if (literal == null) {
        Objects.requireNonNullElse(existing, Set.<String>of()).stream()
            .filter(glob::matches)
            .forEach(names::add);
        remarks.add(
            "RBAC has no patterns, so \""
                + glob.pattern()
                + "\" gets Roles in the namespaces that exist; run this again for a new one");
      } else if (existing == null || existing.contains(literal)) {
        names.add(literal);
      } else {
        remarks.add(
            "namespace \""
                + literal
                + "\" does not exist, so it gets no Role; run this again once it does");
      }
    }
    ofTenants.addAll(names);
    return names;
  }

  /** The objects' names change with the policies, so they cannot be granted by name. */
  private void allowNative(boolean writes) {
    Grant grant =
        writes ? Grant.in("", "list", "create", "update", "delete") : Grant.in("", "list");
    for (NativeKind kind : NativeKind.values()) {
      allow(WebhookKind.GROUP, kind.plural(), grant);
    }
    if (writes) {
      allow(LEASE_GROUP, LEASES, Grant.in(Probe.NAMESPACE, "create"));
    }
  }

  private void allowAccess(ScopedPolicy<Policy> scoped) {
    List<NameGlob> tenant = scoped.scope().namespaces();
    Set<RequiredAccess> access = scoped.policy().requirements().access();
    if (access.contains(RequiredAccess.AUTHORIZATION)) {
      String reviews = (tenant.isEmpty() ? "" : "local") + "subjectaccessreviews";
      for (String namespace : namespacesOf(tenant)) {
        allow("authorization.k8s.io", reviews, Grant.in(namespace, "create"));
      }
    }
    for (ResourceRead read : scoped.policy().requirements().byResource()) {
      allowRead(read, scoped);
    }
    if (access.contains(RequiredAccess.CUSTOM_RESOURCES) && tenant.isEmpty()) {
      wantsDiscovery = true;
      served.stream()
          .filter(each -> BuiltInKinds.find(each.kind()).isEmpty())
          .forEach(each -> allow(each.kind().group(), each.plural(), Grant.in("", "list")));
      remarks.add(
          "a policy lists the objects of a protected CustomResourceDefinition; the role covers"
              + " the custom resources that the cluster serves now");
    }
  }

  /** A star never stands for a group, or for the core group's resources with their Secrets. */
  private void allowRead(ResourceRead read, ScopedPolicy<Policy> scoped) {
    String group = read.resource().group();
    String resource = read.resource().resource();
    if (group.equals(ANY) || (group.isEmpty() && resource.equals(ANY))) {
      remarks.add(
          "policy \"%s\" computes which resource it reads, so the role lacks that; grant %s on those resources in a role of your own"
              .formatted(scoped.policy().name(), read.verbs().get(0)));
      return;
    }
    for (String namespace : namespacesOf(scoped.scope().namespaces())) {
      if (namespace.isEmpty() || read.namespace().isEmpty() || namespace.equals(read.namespace())) {
        allow(group, resource, new Grant(namespace, "", read.verbs()));
      }
    }
  }

  private void allowAudit(PolicyIndex all, AuditSettings settings) {
    PolicyIndex run =
        all.only(
            scoped ->
                scoped.policy() instanceof Validator validator
                    && validator.notAuditable().filter(NotAuditable::wholly).isEmpty());
    read(run.reads(), List.of("get", "list"));
    for (ScopedPolicy<Policy> scoped : run.all()) {
      allowAccess(scoped);
      List<MatchRule> matches =
          scoped.policy().matchRules().stream().filter(MatchRule::coversCreation).toList();
      for (String namespace : namespacesOf(scoped.scope().namespaces())) {
        matches.stream()
            .filter(match -> namespace.isEmpty() || match.coversScope(true))
            .forEach(match -> allowList(match, Grant.in(namespace, "list")));
      }
    }
    if (settings.policyReports()) {
      for (String resource : List.of("policyreports", "clusterpolicyreports")) {
        allow("wgpolicyk8s.io", resource, Grant.in("", "list", "create", "update", "delete"));
      }
    }
    if (settings.events()) {
      allow("", "events", Grant.in("", "list", "create"));
    }
  }

  private void allowList(MatchRule match, Grant grant) {
    for (String group : match.groups()) {
      for (String text : match.resources()) {
        ResourceRule.Path path = ResourceRule.Path.parse(text);
        if (!path.covers(path.resource(), "")) {
          continue;
        }
        if (path.resource().equals(ANY) && !match.kinds().contains(ANY)) {
          match.kinds().forEach(kind -> read(group, kind, grant));
        } else {
          allow(group, path.resource(), grant);
        }
      }
    }
  }

  /**
   * Only Secrets are granted by name. For any other kind, pointing a binding at another param must
   * not block writes until an administrator has widened each cluster's role.
   */
  private void read(WatchScope scope, String namespace, List<String> verbs) {
    String name = scope.kind().equals(new GroupVersionKind("v1", "Secret")) ? scope.name() : "";
    read(scope.kind().group(), scope.kind().kind(), new Grant(namespace, name, verbs));
  }

  /** Never grants all of a built-in group, with its Secrets. A gap is reported when it matters. */
  private void read(String group, String kind, Grant grant) {
    boolean anyGroup = group.equals(ANY);
    Optional<String> builtIn = anyGroup ? Plurals.ofBuiltIn(kind) : Plurals.of(group, kind);
    builtIn.ifPresent(plural -> allow(group, plural, grant));
    if (builtIn.isPresent() && !anyGroup) {
      return;
    }
    wantsDiscovery = true;
    List<ResourceEndpoint> found =
        served.stream()
            .filter(each -> each.kind().kind().equals(kind))
            .filter(each -> anyGroup || each.kind().group().equals(group))
            .toList();
    found.forEach(each -> allow(each.kind().group(), each.plural(), grant));
    if (builtIn.isPresent() || !found.isEmpty()) {
      return;
    }
    String unknown = "the resource of kind " + kind + " is not known, so the role ";
    if (anyGroup || Plurals.isBuiltInGroup(group)) {
      remarks.add(unknown + "leaves it out");
    } else {
      allow(group, ANY, grant);
      remarks.add(unknown + "covers all of " + group);
    }
  }

  private void allow(String group, String resource, Grant grant) {
    if (grant.namespace.isEmpty() || !isClusterScoped(group, resource)) {
      for (String verb : grant.verbs) {
        permissions.add(new Permission(grant.namespace, group, resource, grant.name, verb));
      }
    }
  }

  private boolean isClusterScoped(String group, String resource) {
    return Stream.concat(Plurals.versions(group, resource).stream(), served.stream())
        .anyMatch(
            each ->
                !each.namespaced()
                    && each.plural().equals(resource)
                    && each.kind().group().equals(group));
  }

  /** Those on trial. For a command also those of the files, whose trial needs the grants. */
  private static List<PolicyIndex> comingPolicies(
      CompiledConfig compiled, CompiledConfig.ClusterPolicies policies) {
    List<PolicyIndex> coming = new ArrayList<>();
    policies.trials().forEach(trial -> coming.add(trial.change().added()));
    if (policies.hasRollout()) {
      ClusterConfig cluster = policies.config();
      compiled
          .linker()
          .policiesOf(cluster.name(), cluster.labels(), new Problems())
          .ifPresent(coming::add);
    }
    return coming;
  }
}
