package dev.fleetgate.gateway.registration.webhooks;

import com.google.common.base.Suppliers;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.config.WebhookSettings;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.manifests.Manifests;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The desired webhook configurations of a cluster. The mutating one exists only if needed. */
public final class Registration {
  private final WebhookAddress address;
  private final WebhookSettings settings;
  private final WebhookExclusions exclusions;
  private final @Nullable String leaseNamespace;
  private final Map<WebhookKind, MapValue> objects = new EnumMap<>(WebhookKind.class);
  private final List<String> undivided = new ArrayList<>();
  private final List<WebhookPlan.Webhook> failingClosed = new ArrayList<>();
  private final Supplier<Registration> forHost;
  private final Function<NativeCoverage, Registration> forNative;

  /** For a cluster that the gateway does not run in; see {@link #withHosting}. */
  public Registration(
      ServerSettings server, CompiledConfig.ClusterPolicies policies, WebhookAddress address) {
    this(server, policies, address, false, null);
  }

  private Registration(
      ServerSettings server,
      CompiledConfig.ClusterPolicies policies,
      WebhookAddress address,
      boolean host,
      @Nullable NativeCoverage coverage) {
    this.forHost =
        Suppliers.memoize(() -> new Registration(server, policies, address, true, coverage));
    this.forNative = other -> new Registration(server, policies, address, host, other);
    this.address = address;
    this.leaseNamespace = server.leaseNamespace();
    this.settings = policies.config().webhook();
    this.exclusions = WebhookExclusions.of(server, policies.config(), host);
    for (WebhookKind hook : WebhookKind.values()) {
      List<WebhookPlan.Webhook> plan =
          new ArrayList<>(plan(hook, policies.engine().policies(), coverage));
      plan.addAll(trialPlan(hook, policies));
      plan.stream()
          .filter(webhook -> !webhook.advisory() && !settings.failOpen())
          .forEach(failingClosed::add);
      List<Value> webhooks = webhooks(hook, plan);
      if (!webhooks.isEmpty()) {
        objects.put(
            hook,
            Manifests.object(hook.resource().kind(), "", address.cluster())
                .put("webhooks", ListValue.copyOf(webhooks))
                .build());
      }
    }
    if (coverage != null) {
      objects.computeIfPresent(WebhookKind.VALIDATING, (hook, object) -> coverage.annotate(object));
    }
  }

  private Registration(Registration original, String secret) {
    this.address = original.address.withSecret(secret);
    this.leaseNamespace = original.leaseNamespace;
    this.settings = original.settings;
    this.exclusions = original.exclusions;
    this.undivided.addAll(original.undivided);
    this.failingClosed.addAll(original.failingClosed);
    this.forHost = () -> original.forHost.get().withSecret(secret);
    this.forNative = coverage -> original.withNative(coverage).withSecret(secret);
    original.objects.forEach(
        (hook, object) -> {
          List<Value> webhooks = new ArrayList<>();
          for (Value webhook : object.at("webhooks").items()) {
            webhooks.add(((MapValue) webhook).with("clientConfig", address.clientConfig(hook)));
          }
          objects.put(hook, object.with("webhooks", ListValue.copyOf(webhooks)));
        });
  }

  public Registration withSecret(String secret) {
    return new Registration(this, secret);
  }

  /** Returns it with the gateway's own namespace excluded, if {@code hosting} asks for that. */
  public Registration withHosting(Hosting hosting) {
    return hosting.excluded() ? forHost.get() : this;
  }

  /** Returns it with the requests that only these native policies need failing open. */
  public Registration withNative(NativeCoverage coverage) {
    return forNative.apply(coverage);
  }

  /** A webhook in which even the requests that need only native policies fail closed. */
  public Optional<String> undividedWebhook() {
    return undivided.stream().findFirst();
  }

  /** Whether the webhook gets only those requests of its rules that may be an exempt workload's. */
  boolean isForExemptWorkloads(WebhookPlan.Webhook webhook) {
    return webhook.name().endsWith(OwnedRequests.WEBHOOK) && !undivided.contains(webhook.name());
  }

  List<WebhookPlan.Webhook> failingClosed() {
    return failingClosed;
  }

  public WebhookExclusions exclusions() {
    return exclusions;
  }

  public WebhookAddress address() {
    return address;
  }

  public List<MapValue> objects() {
    return List.copyOf(objects.values());
  }

  public Optional<MapValue> object(WebhookKind hook) {
    return Optional.ofNullable(objects.get(hook));
  }

  @Nullable String leaseNamespace() {
    return leaseNamespace;
  }

  public Value probe() {
    return object(WebhookKind.VALIDATING).orElseThrow().at("webhooks").items().stream()
        .filter(Probe::is)
        .findAny()
        .orElseThrow();
  }

  /**
   * Whether a wrong address would cause new harm: refused writes, or the end of the checks that the
   * cluster now gets at another address.
   */
  public boolean needsProbe(InstalledWebhooks found) {
    Value client = probe().at("clientConfig");
    boolean failsClosed =
        objects.values().stream()
            .flatMap(object -> object.at("webhooks").items().stream())
            .anyMatch(Registration::failsClosed);
    return (failsClosed && !found.failsClosed())
        || found
            .policyWebhooks()
            .anyMatch(webhook -> !WebhookDiff.sameAddress(client, webhook.at("clientConfig")));
  }

  /** Whether ordinary requests are refused if a call fails. */
  static boolean failsClosed(Value webhook) {
    return !Probe.is(webhook) && webhook.at("failurePolicy").text().equals("Fail");
  }

  private List<WebhookPlan.Webhook> plan(
      WebhookKind hook, PolicyIndex policies, @Nullable NativeCoverage coverage) {
    List<WebhookPlan.Webhook> plan =
        RequiredRules.of(policies, hook).webhooks(settings.failOpen(), exclusions);
    if (coverage == null || coverage.digests().isEmpty() || settings.failOpen()) {
      return plan;
    }
    WebhookSplit split = WebhookSplit.forNative(RequiredRules.of(coverage.others(), hook));
    OwnedRequests owned = new OwnedRequests(coverage.undecided());
    List<WebhookPlan.Webhook> divided = new ArrayList<>();
    for (WebhookPlan.Webhook whole : plan) {
      if (whole.advisory()) {
        divided.add(whole);
      } else {
        split.split(whole).flatMap(owned::keepClosed).forEach(divided::add);
      }
    }
    undivided.addAll(owned.undivided());
    undivided.addAll(split.undivided());
    return divided;
  }

  private List<WebhookPlan.Webhook> trialPlan(
      WebhookKind hook, CompiledConfig.ClusterPolicies policies) {
    return policies.trials().isEmpty()
        ? List.of()
        : WebhookPlan.ofTrials(
            plan(hook, policies.engine().policies(), null),
            policies.trials().stream()
                .map(trial -> RequiredRules.of(trial.change().added(), hook))
                .toList(),
            exclusions::narrow);
  }

  /** Requests that no policy can deny or change must not fail while the gateway is down. */
  private List<Value> webhooks(WebhookKind hook, List<WebhookPlan.Webhook> plan) {
    List<Value> webhooks = new ArrayList<>();
    for (WebhookPlan.Webhook wanted : plan) {
      MapValue webhook =
          webhook(wanted.name(), hook, wanted.rules(), conditions(hook, wanted))
              .with("namespaceSelector", exclusions.namespaceSelector(wanted.scope()));
      if (hook == WebhookKind.MUTATING) {
        webhook =
            webhook.with(
                "reinvocationPolicy", new StringValue(wanted.reinvoked() ? "IfNeeded" : "Never"));
      }
      webhooks.add(
          wanted.advisory() ? webhook.with("failurePolicy", new StringValue("Ignore")) : webhook);
    }
    if (hook == WebhookKind.VALIDATING) {
      webhooks.add(
          webhook(Probe.WEBHOOK, hook, Probe.RULES, List.of(Probe.ONLY_DRY_RUNS))
              .with("objectSelector", Probe.SELECTOR));
    }
    return webhooks;
  }

  private List<Value> conditions(WebhookKind hook, WebhookPlan.Webhook wanted) {
    List<Value> conditions = exclusions.conditions(hook, wanted.rules());
    if (!wanted.scope().isAll() && !wanted.scope().isListOfNames()) {
      conditions.add(Manifests.condition("tenant-namespaces", wanted.scope().asExpression()));
    }
    wanted
        .rules()
        .kindCondition()
        .ifPresent(kinds -> conditions.add(Manifests.condition("kinds", kinds)));
    for (int i = 0; i < wanted.sentAlready().size(); i++) {
      String name = "not-sent-already" + (i == 0 ? "" : "-" + i);
      conditions.add(WebhookExclusions.unless(name, wanted.sentAlready().get(i)));
    }
    return conditions;
  }

  private MapValue webhook(
      String name, WebhookKind hook, WebhookRules rules, List<Value> conditions) {
    MapValue.Builder webhook =
        MapValue.builder()
            .put("name", name)
            .put("clientConfig", address.clientConfig(hook))
            .put("admissionReviewVersions", Manifests.strings("v1"))
            .put("sideEffects", "None")
            .put("failurePolicy", settings.failOpen() ? "Ignore" : "Fail")
            .put("timeoutSeconds", settings.timeout().toSeconds())
            .put("matchPolicy", "Equivalent")
            .put("namespaceSelector", exclusions.namespaceSelector(NamespaceScope.ALL))
            .put("rules", rules.toValue());
    if (!conditions.isEmpty()) {
      webhook.put("matchConditions", ListValue.copyOf(conditions));
    }
    return webhook.build();
  }
}
