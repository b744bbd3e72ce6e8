package dev.fleetgate.gateway.cli;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.HostCheck;
import dev.fleetgate.gateway.registration.agent.AgentManifests;
import dev.fleetgate.gateway.registration.rbac.Rbac;
import dev.fleetgate.gateway.registration.rbac.RbacSubject;
import dev.fleetgate.gateway.registration.rbac.RequiredPermissions;
import dev.fleetgate.gateway.registration.webhooks.ApiServerAuthFiles;
import dev.fleetgate.gateway.registration.webhooks.FailClosedSummary;
import dev.fleetgate.gateway.registration.webhooks.Hosting;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.OwnershipCheck;
import dev.fleetgate.gateway.registration.webhooks.ProbeResult;
import dev.fleetgate.gateway.registration.webhooks.Registration;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.gateway.registration.webhooks.RegistrationWarnings;
import dev.fleetgate.gateway.registration.webhooks.UrlCheck;
import dev.fleetgate.gateway.registration.webhooks.UrlSecrets;
import dev.fleetgate.gateway.registration.webhooks.WebhookAddress;
import dev.fleetgate.gateway.registration.webhooks.WebhookInstaller;
import dev.fleetgate.gateway.security.auth.AgentTokens;
import dev.fleetgate.gateway.security.tls.CaBundle;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.ClusterApi;
import io.vertx.core.Future;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs {@code register} for one cluster, and collects the output. */
final class RegisterJob {
  final ClusterConfig cluster;

  /** The generated objects, by their file name under {@code --out-dir}. */
  final Map<String, List<MapValue>> files = new LinkedHashMap<>();

  /** What fails closed. It is shown before all else. */
  List<String> summary = List.of();

  final List<String> remarks = new ArrayList<>();

  /** The changes that were made, one line each. */
  final List<String> changes = new ArrayList<>();

  boolean failed;

  private final RegisterOptions options;
  private final ServerSettings settings;
  private final OwnershipCheck ownershipCheck;
  private final ClusterTask task;
  private @Nullable ClusterApi<Value> opened;

  RegisterJob(
      RegisterOptions options,
      ServerSettings settings,
      ClusterConfig cluster,
      OwnershipCheck ownershipCheck,
      ClusterTask task) {
    this.ownershipCheck = ownershipCheck;
    this.options = options;
    this.settings = settings;
    this.cluster = cluster;
    this.task = task;
  }

  @FunctionalInterface
  interface Step {
    void run(RegisterJob job) throws CannotRunException;
  }

  /** Records a failure instead of throwing it, so that the other clusters still run. */
  RegisterJob attempt(Step step) {
    try {
      if (cluster.isSnapshot() && options.writesToCluster()) {
        remarks.add("it is a snapshot, so there is nothing to write to");
        failed = !options.all;
      } else {
        step.run(this);
      }
    } catch (CannotRunException error) {
      failed = true;
      boolean forbidden =
          error.getCause() != null
              && RegistrationException.is(error.getCause(), ApiException.Reason.FORBIDDEN);
      remarks.add(
          "error: "
              + RegistrationException.describe(error)
              + (forbidden ? "; give an administrator's --kubeconfig" : ""));
    }
    return this;
  }

  /** Makes it use this API, and open none itself. */
  RegisterJob through(ClusterApi<Value> api) {
    opened = api;
    return this;
  }

  private ClusterApi<Value> open() {
    if (opened == null) {
      opened = task.open(options.admin.connection(cluster, options.several()).orElse(cluster));
    }
    return opened;
  }

  void requireSameCluster() throws CannotRunException {
    Optional<ClusterConfig> asAdmin = options.admin.connection(cluster, options.several());
    if (options.apply && !options.force && asAdmin.isPresent()) {
      new SameClusterCheck(settings, task).require(cluster, asAdmin.get());
    }
  }

  /** Keeps each cluster's own subject, so that one command can widen the roles of a mixed fleet. */
  RbacSubject defaultSubject() throws CannotRunException {
    RbacSubject bound =
        options.apply
            ? ClusterTask.await(Rbac.boundSubject(open())).orElse(RbacSubject.DEFAULT)
            : RbacSubject.DEFAULT;
    return cluster.hasAgent() && bound.equals(RbacSubject.DEFAULT) ? AgentManifests.SUBJECT : bound;
  }

  void webhooks(CompiledConfig.ClusterPolicies policies) throws CannotRunException {
    URI base = WebhookAddress.base(settings);
    String authority = new CaBundle(settings).read();
    WebhookAddress address =
        options.out == null
            ? WebhookAddress.of(base, cluster, authority)
            : WebhookAddress.withoutSecret(base, cluster, authority);
    Hosting hosting = hosting();
    Registration wanted = new Registration(settings, policies, address).withHosting(hosting);
    remarks.addAll(RegistrationWarnings.of(settings, policies, hosting));
    if (options.apply) {
      apply(policies, wanted);
      return;
    }
    NativeSteps.Printed printed = nativeSteps().print(policies, wanted);
    wanted = printed.registration();
    summarize(wanted, policies);
    boolean signed = options.out == null && UrlSecrets.isRotated(cluster);
    files.put("webhooks.yaml", printed.after(signed ? UrlSecrets.withFirst(wanted) : wanted));
    WebhookAddress.pathSecret(cluster)
        .ifPresent(
            secret ->
                remarks.add(
                    options.out == null
                        ? "the URLs hold the path secret; --out-dir writes files without it"
                        : "before applying, replace "
                            + WebhookAddress.PLACEHOLDER
                            + " with the output of: "
                            + ApiServerAuthFiles.commandFor(secret)));
  }

  void summarize(Registration registration, CompiledConfig.ClusterPolicies policies) {
    summary = FailClosedSummary.of(registration, policies.engine().policies());
  }

  private NativeSteps nativeSteps() {
    return new NativeSteps(this, this::open, task, ownershipCheck);
  }

  private Hosting hosting() throws CannotRunException {
    ServerSettings.Home home = settings.admission().home();
    Optional<Hosting> configured = HostCheck.configured(home, cluster);
    if (configured.isPresent()) {
      return configured.get();
    }
    ClusterApi<Value> api = open();
    HostCheck check = task.hostCheck(settings);
    Future<InstalledWebhooks> stored = InstalledWebhooks.read(api);
    Hosting hosting =
        ClusterTask.await(
            stored
                .otherwise(InstalledWebhooks.none())
                .compose(found -> check.of(cluster, api, found)));
    // If the stored registration cannot be read, fail: a guess could undo an earlier run's result.
    boolean couldKnow = options.apply || (home.kubeconfig() != null && !cluster.isSnapshot());
    if (!hosting.isKnown() && couldKnow) {
      ClusterTask.await(stored);
    }
    return hosting;
  }

  private Registration withSecret(Registration wanted, ClusterApi<Value> api)
      throws CannotRunException {
    if (!UrlSecrets.isRotated(cluster)) {
      return wanted;
    }
    return UrlSecrets.withCurrentOrNext(wanted, ClusterTask.await(InstalledWebhooks.read(api)));
  }

  private void apply(CompiledConfig.ClusterPolicies policies, Registration planned)
      throws CannotRunException {
    ClusterApi<Value> api = open();
    Registration wanted = withSecret(planned, api);
    if (!options.skipUrlCheck) {
      ClusterTask.await(
          UrlCheck.ofAllReplicas(task.vertx(), wanted.address(), settings)
              .compose(UrlCheck::requireSuccess));
    }
    InstalledWebhooks now = nativeSteps().apply(policies, planned, wanted.address().secret());
    if (now.suspended()) {
      changes.add("registered, and still suspended; --resume ends that");
      return;
    }
    changes.add("registered");
    warnUnlessCalled(api);
  }

  private void warnUnlessCalled(ClusterApi<Value> api) throws CannotRunException {
    ProbeResult result =
        ClusterTask.await(
            InstalledWebhooks.read(api)
                .compose(found -> ProbeResult.send(task.vertx(), api, cluster.name(), found)));
    if (result.outcome() != ProbeResult.Outcome.CAME_BACK) {
      remarks.add(
          "warning: a dry run did not come back through the gateway; doctor says more, and --suspend lifts the webhook: "
              + result.detail());
    }
  }

  void rbac(CompiledConfig compiled, CompiledConfig.ClusterPolicies policies, RbacSubject subject)
      throws CannotRunException {
    Supplier<ClusterApi<Value>> api = this::open;
    RequiredPermissions permissions =
        ClusterTask.await(RequiredPermissions.of(compiled, policies, options.withAudit, api));
    remarks.addAll(permissions.remarks());
    Rbac rbac = new Rbac(cluster.name());
    if (options.apply) {
      Rbac.Applied applied =
          ClusterTask.await(rbac.apply(api.get(), permissions, subject, mayTakeRbac(api.get())));
      changes.addAll(applied.changes());
      applied.warnings().forEach(warning -> remarks.add("warning: " + warning));
    } else {
      files.put("rbac.yaml", rbac.objects(permissions, subject));
    }
  }

  void admissionConfig() throws CannotRunException {
    String folder = requireNonNullElse(options.apiServerDir, "/etc/kubernetes/fleetgate");
    ApiServerAuthFiles caller =
        ApiServerAuthFiles.of(WebhookAddress.base(settings), cluster, folder).orElse(null);
    if (caller == null) {
      remarks.add(
          "its auth is neither a token nor a client certificate, so its API server needs no files");
      return;
    }
    files.put(ApiServerAuthFiles.ADMISSION, List.of(caller.admissionConfiguration()));
    files.put(ApiServerAuthFiles.KUBECONFIG, List.of(caller.kubeconfig()));
    remarks.addAll(caller.steps());
  }

  void agent(String image) throws CannotRunException {
    if (!(cluster.source() instanceof ClusterConfig.Source.Agent agent)) {
      remarks.add("its entry has no agent, so there is none to run");
      failed = !options.all;
      return;
    }
    AgentManifests manifests =
        new AgentManifests(
            cluster.name(),
            WebhookAddress.base(settings),
            new CaBundle(settings).read(),
            image,
            options.agentProxy);
    if (options.out == null) {
      files.put("agent.yaml", manifests.objects(AgentTokens.current(agent)));
      remarks.add("the Secret holds the agent's token; --out-dir writes the other objects alone");
    } else {
      files.put("agent.yaml", manifests.objectsWithoutSecret());
      remarks.add("the agent's Secret is left out; the command prints it without --out-dir");
    }
  }

  void suspend() throws CannotRunException {
    ClusterApi<Value> api = open();
    WebhookInstaller installer = new WebhookInstaller(api, cluster.name(), ownershipCheck);
    NativeSteps natives = nativeSteps();
    if (options.resume) {
      natives.resume();
    }
    boolean found =
        ClusterTask.await(options.suspend ? installer.suspend() : installer.resume(task.vertx()));
    String state = options.suspend ? natives.suspend(options.withNative) : "resumed";
    changes.add(found ? state : "not registered");
    if (found && options.resume) {
      warnUnlessCalled(api);
    }
  }

  /** Handwritten RBAC needs {@code --force}. RBAC of an earlier name follows its webhooks. */
  Predicate<String> mayTakeRbac(ClusterApi<Value> api) throws CannotRunException {
    if (options.force) {
      return owner -> true;
    }
    Optional<InstalledWebhooks> found =
        ClusterTask.await(
            InstalledWebhooks.read(api).map(Optional::of).otherwise(Optional.empty()));
    return owner ->
        !owner.isEmpty() && found.isPresent() && ownershipCheck.allows(owner, found.get());
  }

  void remove() throws CannotRunException {
    ClusterApi<Value> api = open();
    Predicate<String> mayTakeRbac = mayTakeRbac(api);
    InstalledWebhooks before = ClusterTask.await(InstalledWebhooks.read(api));
    boolean found =
        ClusterTask.await(new WebhookInstaller(api, cluster.name(), ownershipCheck).remove());
    changes.add(found ? "removed the webhook configurations" : "not registered");
    nativeSteps().remove(before);
    if (cluster.hasAgent()) {
      remarks.add("its agent still runs; delete the namespace " + ClusterConfig.Source.Agent.NAME);
    }
    if (cluster.webhook().managed()) {
      remarks.add("it has register: true, so a gateway that still has its role registers it again");
    }
    ClusterTask.await(new Rbac(cluster.name()).remove(api, mayTakeRbac)).forEach(changes::add);
  }
}
