package dev.fleetgate.policies.dialect.kyverno.match;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kyverno's ConfigMap, which keeps requests from all of its set's Kyverno policies. */
public final class KyvernoConfig implements PolicyPart.Setting {
  private static final ObjectType CONFIG_MAP = new ObjectType("v1", "ConfigMap");
  private static final String DOCKER_HUB = "docker.io";
  private static final String IN_CONFIG = "Kyverno's configuration leaves it out, by ";

  private static final List<String> OBEYED =
      List.of(
          "resourceFilters",
          "excludeGroups",
          "excludeUsernames",
          "excludeRoles",
          "excludeClusterRoles",
          "webhooks",
          "matchConditions",
          "defaultRegistry",
          "enableDefaultRegistryMutation");

  /** These are about Kyverno's own objects and memory. */
  private static final List<String> WITHOUT_EFFECT =
      List.of(
          "generateSuccessEvents",
          "webhookAnnotations",
          "webhookLabels",
          "updateRequestThreshold",
          "maxContextSize");

  /** Kyverno leaves its own reports and requests out, whatever is configured. */
  private static final String OWN_KINDS =
      "[AdmissionReport,*,*][ClusterAdmissionReport,*,*][BackgroundScanReport,*,*]"
          + "[ClusterBackgroundScanReport,*,*][UpdateRequest,*,*]";

  private static final ExcludedUsers NOBODY = ExcludedUsers.parse(key -> "");

  private static final KyvernoConfig CHART_DEFAULTS =
      new KyvernoConfig(
          IgnoredResource.parseAll(chartFilters() + OWN_KINDS, mistake -> {}),
          ExcludedUsers.parse(key -> key.equals("excludeGroups") ? "system:nodes" : ""),
          WebhookFilter.NONE,
          DOCKER_HUB,
          true,
          null);

  private final List<IgnoredResource> ignored;
  private final ExcludedUsers users;
  private final WebhookFilter webhook;
  private final String defaultRegistry;
  private final boolean addsRegistry;
  private final @Nullable Location location;

  private KyvernoConfig(
      List<IgnoredResource> ignored,
      ExcludedUsers users,
      WebhookFilter webhook,
      String defaultRegistry,
      boolean addsRegistry,
      @Nullable Location location) {
    this.ignored = ignored;
    this.users = users;
    this.webhook = webhook;
    this.defaultRegistry = defaultRegistry;
    this.addsRegistry = addsRegistry;
    this.location = location;
  }

  /**
   * What the chart leaves out when it is installed as {@code kyverno} in namespace {@code kyverno}.
   */
  private static String chartFilters() {
    StringBuilder filters = new StringBuilder();
    Stream.of("kube-system", "kube-public", "kube-node-lease", "kyverno")
        .forEach(namespace -> filters.append("[*/*,").append(namespace).append(",*]"));
    Stream.of("Node", "APIService", "ReplicaSet")
        .forEach(kind -> filters.append('[').append(kind).append("/*,*,*]"));
    Stream.of(
            "Event",
            "Binding",
            "Pod/binding",
            "TokenReview",
            "SubjectAccessReview",
            "SelfSubjectAccessReview",
            "EphemeralReport",
            "ClusterEphemeralReport")
        .forEach(kind -> filters.append('[').append(kind).append(",*,*]"));
    for (String controller : List.of("admission", "background", "cleanup", "reports")) {
      String role = ",*,kyverno:" + controller + "-controller";
      filters.append("[ClusterRoleBinding").append(role).append(']');
      Stream.of("]", ":core]", ":additional]")
          .forEach(end -> filters.append("[ClusterRole").append(role).append(end));
    }
    return filters.toString();
  }

  /** The chart names it after its release, so its keys tell it from other ConfigMaps. */
  public static boolean claims(Manifest manifest) {
    Field data = manifest.root().get("data");
    return manifest.type().equals(CONFIG_MAP)
        && (data.has("resourceFilters")
            || (manifest.name().equals("kyverno") && manifest.namespace().equals("kyverno"))
            || (manifest.name().endsWith("kyverno") && OBEYED.stream().anyMatch(data::has)));
  }

  public static KyvernoConfig read(Manifest manifest) {
    Field data = manifest.root().get("data");
    data.keys(Stream.concat(OBEYED.stream(), WITHOUT_EFFECT.stream()).toArray(String[]::new));
    Field filters = data.get("resourceFilters");
    Field registry = data.get("defaultRegistry");
    if (registry.present()
        && !KubernetesNames.isDnsSubdomain(registry.string().toLowerCase(Locale.ROOT))) {
      registry.error("must be a host name, without a port or a path");
    }
    Field addsRegistry = data.get("enableDefaultRegistryMutation");
    String flag = addsRegistry.present() ? addsRegistry.string().toLowerCase(Locale.ROOT) : "true";
    if (!flag.matches("true|false|[tf01]")) {
      addsRegistry.error("must be \"true\" or \"false\"");
    }
    return new KyvernoConfig(
        IgnoredResource.parseAll(filters.string() + OWN_KINDS, filters::warn),
        ExcludedUsers.parse(key -> data.get(key).string()),
        WebhookFilter.read(data),
        registry.present() ? registry.string() : DOCKER_HUB,
        flag.matches("true|[t1]"),
        manifest.location());
  }

  /**
   * The set's own, or else the chart's defaults. As in Kyverno, an audit leaves nothing out, and
   * neither does a test that brings no ConfigMap.
   */
  public static KyvernoConfig of(LinkContext context) {
    return context.shared(KyvernoConfig.class, KyvernoConfig::find);
  }

  private static KyvernoConfig find(LinkContext context) {
    List<KyvernoConfig> written = context.inSet(KyvernoConfig.class);
    KyvernoConfig config = written.isEmpty() ? CHART_DEFAULTS : written.get(0);
    if (written.size() > 1) {
      context
          .problems()
          .error(
              requireNonNull(written.get(1).location),
              "a policy set takes one Kyverno ConfigMap, and another is at " + config.location);
    }
    boolean filters =
        switch (context.purpose()) {
          case ADMISSION -> true;
          case TEST -> !written.isEmpty();
          case AUDIT -> false;
        };
    return filters ? config : config.filtering(List.of(), NOBODY, WebhookFilter.NONE);
  }

  private KyvernoConfig filtering(
      List<IgnoredResource> resources, ExcludedUsers who, WebhookFilter filter) {
    return new KyvernoConfig(resources, who, filter, defaultRegistry, addsRegistry, location);
  }

  /** Kyverno gives its {@code matchConditions} only to the webhooks of classic policies. */
  public KyvernoConfig forCelPolicies() {
    return filtering(ignored, users, webhook.withoutConditions());
  }

  /** The rules, without the kinds that are left out in every namespace. */
  public List<MatchRule> narrow(List<MatchRule> rules) {
    return RequestKind.without(
        rules, EnumSet.allOf(Operation.class), kind -> ignoring(kind).isPresent());
  }

  /** Warns of a policy that never runs, because all of its rules are for such kinds. */
  public void warnIfIgnored(List<MatchRule> rules, Location policy, LinkContext context) {
    if (!rules.isEmpty() && narrow(rules).isEmpty()) {
      String source =
          location == null
              ? "Kyverno's default resourceFilters"
              : "the resourceFilters at " + location;
      context
          .problems()
          .warn(
              policy,
              source
                  + " leave out every kind that this policy matches, so no request reaches it; to enforce it, give the set a Kyverno ConfigMap without that filter");
    }
  }

  public boolean mayApplyTo(Target target) {
    return ignoring(RequestKind.of(target)).isEmpty();
  }

  public String mismatchReason(Target target) {
    return IN_CONFIG
        + "resourceFilters"
        + ignoring(RequestKind.of(target)).map(filter -> " " + filter).orElse("");
  }

  private Optional<IgnoredResource> ignoring(RequestKind kind) {
    return ignored.stream().filter(filter -> filter.coversAll(kind)).findFirst();
  }

  public boolean mayApplyIn(String namespace) {
    for (IgnoredResource filter : ignored) {
      if (filter.coversAllIn(namespace)) {
        return false;
      }
    }
    return webhook.namespaceSelector().mayMatchNamespace(namespace);
  }

  /** Whether policies see the request. If not, the tracer is told why. */
  public boolean admits(Evaluation evaluation) {
    Object cause = exclusion(evaluation);
    if (cause != null && evaluation.tracer().wanted()) {
      evaluation
          .tracer()
          .excluded(
              IN_CONFIG + (cause instanceof IgnoredResource ? "resourceFilters " : "") + cause);
    }
    return cause == null;
  }

  private @Nullable Object exclusion(Evaluation evaluation) {
    if (!ignored.isEmpty()) {
      RequestKind kind = RequestKind.of(evaluation);
      for (IgnoredResource filter : ignored) {
        if (filter.covers(kind, evaluation.request(), evaluation.steps()::take)) {
          return filter;
        }
      }
    }
    String key = webhook.excludingKey(evaluation);
    return key == null && users.contain(evaluation) ? "its excluded users, groups and roles" : key;
  }

  /** {@link #admits} in CEL, for a policy with these rules. */
  public List<NamedExpression> nativeFilters(List<MatchRule> rules) throws NotExportableException {
    MatchTerms terms = new MatchTerms(rules);
    String filtered = CelSource.any(ignored.stream().map(terms::covers).toList());
    return List.of(
        new NamedExpression("kyverno-resources", CelSource.not(filtered)),
        new NamedExpression("kyverno-users", CelSource.not(MatchTerms.excludes(users))),
        new NamedExpression("kyverno-webhooks", terms.passes(webhook)));
  }

  public Requirements requirements() {
    return users.requirements().and(webhook.requirements());
  }

  public String defaultRegistry() {
    return defaultRegistry;
  }

  public boolean enableDefaultRegistryMutation() {
    return addsRegistry;
  }
}
