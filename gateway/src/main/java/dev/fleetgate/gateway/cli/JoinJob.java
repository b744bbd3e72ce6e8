package dev.fleetgate.gateway.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.config.Auth;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.PinFile;
import dev.fleetgate.gateway.facts.StateSources;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.HostCheck;
import dev.fleetgate.gateway.registration.agent.AgentManifests;
import dev.fleetgate.gateway.registration.doctor.AgentReadiness;
import dev.fleetgate.gateway.registration.doctor.CheckResult;
import dev.fleetgate.gateway.registration.doctor.DoctorReport;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.OwnershipCheck;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.gateway.registration.webhooks.UrlCheck;
import dev.fleetgate.gateway.registration.webhooks.WebhookAddress;
import dev.fleetgate.gateway.security.tls.CaBundle;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.kubeconfig.Kubeconfig;
import io.vertx.core.Future;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/** Takes one cluster through the steps of {@code join}. Each step finds what is left to do. */
final class JoinJob {
  private static final Duration GATEWAY_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration AGENT_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** For an API server to act on a new role, or a leader to finish its own registration. */
  private static final Duration SETTLING = Duration.ofSeconds(3);

  private final ConfigOption config;
  private final JoinOptions options;
  private final CompiledConfig compiled;
  private final CompiledConfig.ClusterPolicies policies;
  private final ClusterConfig cluster;
  private final ServerSettings settings;
  private final OwnershipCheck ownership;
  private final ClusterTask task;
  private final ChangeLog log;
  private final ClusterConfig asAdmin;

  JoinJob(
      ConfigOption config,
      JoinOptions options,
      CompiledConfig compiled,
      CompiledConfig.ClusterPolicies policies,
      ClusterTask task,
      ChangeLog log) {
    this.config = config;
    this.options = options;
    this.compiled = compiled;
    this.policies = policies;
    this.cluster = policies.config();
    this.settings = compiled.server();
    this.ownership = options.force ? OwnershipCheck.FORCED : config.ownershipCheck(settings);
    this.task = task;
    this.log = log;
    this.asAdmin = options.admin.bestConnection(cluster);
  }

  /** Returns doctor's report; empty in a dry run. */
  Optional<DoctorReport> run() throws CannotRunException {
    if (cluster.isSnapshot()) {
      throw new CannotRunException("it is a snapshot, so there is nothing to join");
    }
    URI url = WebhookAddress.base(settings);
    JoinTarget target = connect();
    RegisterJob register =
        new RegisterJob(options.forRegister(), settings, cluster, ownership, task)
            .through(target.api());
    try {
      JoinTarget.Role role = subject -> register.rbac(compiled, policies, subject);
      Predicate<String> mayTake = register.mayTakeRbac(target.api());
      if (cluster.source() instanceof ClusterConfig.Source.Agent agent) {
        AgentSetup setup = new AgentSetup(target, options, agent);
        setup.check(mayTake);
        role.bindTo(AgentManifests.SUBJECT);
        log.createSecretIfMissing(agent.tokenFile());
        prepareGateway(url);
        installAgent(setup, url, register);
      } else {
        new KubeconfigSetup(target, options, settings.stateDir(), task).run(role, mayTake);
        prepareGateway(url);
      }
      if (options.dryRun) {
        planRegistration(target, url);
        return Optional.empty();
      }
      register(register);
    } finally {
      register.summary.forEach(log::remark);
      register.remarks.forEach(log::remark);
    }
    return Optional.of(
        poll(
            this::doctor,
            DoctorReport::healthy,
            log.changes().isEmpty() ? Duration.ZERO : SETTLING));
  }

  /** Changes nothing, and throws if anything suggests that this is another cluster. */
  private JoinTarget connect() throws CannotRunException {
    ClusterApi<Value> api = task.open(asAdmin);
    String uid =
        ClusterTask.await(HostCheck.namespaceUid(api, "kube-system"))
            .orElseThrow(() -> new CannotRunException("the cluster has no namespace kube-system"));
    Kubeconfig admin =
        StateSources.kubeconfigOf(asAdmin)
            .orElseThrow(() -> new CannotRunException("--kubeconfig can no longer be read"));
    log.remark("using context \"%s\", at %s".formatted(admin.context(), admin.endpoint().server()));
    if (!new SameClusterCheck(settings, task).require(cluster, asAdmin) && !options.force) {
      throw notThisCluster("the gateway's kubeconfig names another server, which cannot be read");
    }
    InstalledWebhooks found = ClusterTask.await(InstalledWebhooks.read(api));
    Optional<String> owner = found.otherOwner(cluster.name());
    if (owner.isPresent() && !ownership.allows(owner.get(), found)) {
      throw notThisCluster("that cluster is registered as \"" + owner.get() + "\"");
    }
    for (CompiledConfig.ClusterPolicies other : compiled.clusters()) {
      String name = other.config().name();
      if (!options.force
          && !name.equals(cluster.name())
          && new PinFile(settings.stateDir(), other.config()).pin().uid().equals(uid)) {
        throw notThisCluster("the gateway knows that cluster as \"" + name + "\"");
      }
    }
    return new JoinTarget(cluster, admin, new ChangeLoggingApi(api, log), uid, log);
  }

  private static CannotRunException notThisCluster(String cause) {
    return new CannotRunException(cause + SameClusterCheck.ADVICE + ", or use --force");
  }

  /** The secret is the last file, so a gateway that accepts it has seen the others too. */
  private void prepareGateway(URI url) throws CannotRunException {
    if (cluster.secretFile().isPresent()) {
      log.createSecretIfMissing(cluster.secretFile().get());
    }
    if (!options.dryRun) {
      awaitGateway(url);
    }
  }

  private void installAgent(AgentSetup setup, URI url, RegisterJob register)
      throws CannotRunException {
    if (options.dryRun) {
      setup.install(url, authorityIfAny());
      return;
    }
    String authority = new CaBundle(settings).read();
    WebhookAddress address = WebhookAddress.of(url, cluster, authority);
    Attempt<Future<String>> ask =
        () -> {
          Future<String> problem =
              AgentReadiness.problem(
                  task.vertx(), address, setup.agent(), settings.leaseNamespace() != null);
          ClusterTask.await(problem.otherwiseEmpty());
          return problem;
        };
    // A token that the gateway refuses must not replace the one that the agent has.
    if (!options.skipUrlCheck) {
      Future<String> asked =
          poll(ask, Future::succeeded, requireNonNullElse(options.timeout, GATEWAY_TIMEOUT));
      if (asked.failed()) {
        throw new CannotRunException(
            "the agent was not installed: %s; give the gateway %s; then run this command again"
                .formatted(asked.cause().getMessage(), setup.agent().tokenFile()));
      }
    }
    // A registration from before the agent would ask the gateway about the agent's own objects.
    if (isRegistered(setup.target()) && doctor().failed(CheckResult.Check.REGISTRATION)) {
      register(register);
    }
    setup.install(url, authority);
    Predicate<Future<String>> connected = problem -> "".equals(problem.result());
    if (options.skipUrlCheck || connected.test(ask.get())) {
      return;
    }
    log.remark("waiting for the agent to connect");
    Future<String> last = poll(ask, connected, requireNonNullElse(options.timeout, AGENT_TIMEOUT));
    if (!connected.test(last)) {
      throw new CannotRunException(
          "the agent is installed, but has not connected: %s; then run this command again"
              .formatted(last.otherwise(Throwable::getMessage).result()));
    }
  }

  private String authorityIfAny() {
    try {
      return new CaBundle(settings).read();
    } catch (CannotRunException notStartedYet) {
      return "";
    }
  }

  private static boolean isRegistered(JoinTarget target) throws CannotRunException {
    return ClusterTask.await(InstalledWebhooks.read(target.api())).policyWebhooks().count() > 0;
  }

  private void planRegistration(JoinTarget target, URI url) throws CannotRunException {
    boolean registered = isRegistered(target);
    if (!registered) {
      log.changed(ChangeLog.Action.CREATE, "the registration");
    } else if (doctor().failed(CheckResult.Check.REGISTRATION)
        || cluster.secretFile().filter(Files::notExists).isPresent()) {
      log.changed(ChangeLog.Action.UPDATE, "the registration");
    }
    if (cluster.webhook().nativePolicies() && !registered) {
      log.changed(ChangeLog.Action.CREATE, "the native policies");
    } else if (cluster.webhook().nativePolicies() && doctor().failed(CheckResult.Check.NATIVE)) {
      log.changed(ChangeLog.Action.UPDATE, "the native policies");
    }
    UrlCheck check = checkUrl(url);
    if (check.outcome() == UrlCheck.Outcome.UNREACHABLE && !options.skipUrlCheck) {
      log.remark("warning: to register, join needs the gateway: " + check.detail());
    }
  }

  private void awaitGateway(URI url) throws CannotRunException {
    Predicate<UrlCheck> answers = check -> check.outcome() == UrlCheck.Outcome.OK;
    if (options.skipUrlCheck || answers.test(checkUrl(url))) {
      return;
    }
    log.remark("waiting for the gateway at " + url);
    UrlCheck last =
        poll(() -> checkUrl(url), answers, requireNonNullElse(options.timeout, GATEWAY_TIMEOUT));
    if (!answers.test(last)) {
      String fix =
          last.outcome() == UrlCheck.Outcome.UNREACHABLE
              ? "start it with \"fleetgate serve --config %s\", or check admission.url, DNS and firewalls"
                  .formatted(config.file())
              : last.outcome().fix();
      throw new CannotRunException(
          "the registration was not written, because the gateway is not ready for it: %s; %s; then run this command again"
              .formatted(last.detail(), fix));
    }
  }

  private UrlCheck checkUrl(URI url) throws CannotRunException {
    String authority;
    try {
      authority = new CaBundle(settings).read();
    } catch (CannotRunException notStartedYet) {
      return new UrlCheck(
          UrlCheck.Outcome.UNREACHABLE, RegistrationException.describe(notStartedYet));
    }
    // A dry run has made no secret, and asks only whether the gateway is there.
    WebhookAddress address =
        options.dryRun
            ? new WebhookAddress(url, cluster.name(), "", authority)
            : WebhookAddress.of(url, cluster, authority);
    return ClusterTask.await(UrlCheck.ofAllReplicas(task.vertx(), address, settings));
  }

  private void register(RegisterJob register) throws CannotRunException {
    try {
      register.webhooks(policies);
    } catch (CannotRunException error) {
      if (WebhookAddress.pathSecret(cluster).isEmpty() && !(cluster.auth() instanceof Auth.None)) {
        log.remark(
            "with this auth, the API server must first be given its credential; for the steps, run: fleetgate register --config %s --cluster %s --admission-config"
                .formatted(config.file(), cluster.name()));
      }
      if (!cluster.webhook().managed()) {
        throw error;
      }
      // The gateway registers this cluster too, and each probe can displace the other's.
      Uninterruptibles.sleepUninterruptibly(SETTLING);
      register.webhooks(policies);
    }
  }

  private DoctorReport doctor() {
    return DoctorCommand.check(config, compiled, policies, task, Optional.of(asAdmin));
  }

  @FunctionalInterface
  private interface Attempt<T> {
    T get() throws CannotRunException;
  }

  /** Returns the first result that is good, or the last one. */
  private static <T> T poll(Attempt<T> attempt, Predicate<T> good, Duration timeout)
      throws CannotRunException {
    long deadline = System.nanoTime() + timeout.toNanos();
    T result = attempt.get();
    while (!good.test(result) && System.nanoTime() - deadline < 0) {
      Uninterruptibles.sleepUninterruptibly(PAUSE);
      result = attempt.get();
    }
    return result;
  }
}
