package dev.fleetgate.gateway.registration.webhooks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.ModelApiServer;
import dev.fleetgate.gateway.registration.ModelApiServer.Write;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Adding a set that always allows changes no answer, from the registration on. */
class PolicyIndependenceTest {
  private static final String UNKNOWN = "ghost";
  private static final String UNAVAILABLE = "dark";
  private static final String TENANT = "team";
  private static final String ENFORCED = "mode: enforce";
  private static final List<Write> WRITES =
      ModelApiServer.writes(List.of("shop", TENANT, UNKNOWN, UNAVAILABLE));

  private final Random random = new Random(15);
  private final ModelApiServer apiServer = new ModelApiServer();
  @TempDir private Path folder;

  private record Cluster(Registration registration, Engine engine) {}

  @Test
  void aSetThatAlwaysAllowsChangesNoAnswer() {
    int newlySent = 0;
    int refused = 0;
    for (int i = 0; i < 60; i++) {
      String main = policies("main", true);
      String webhook = "failurePolicy: " + pick("Fail", "Fail", "Ignore");
      Cluster alone = cluster(webhook, main, "", "");
      List<List<String>> answers = WRITES.stream().map(write -> answer(alone, write)).toList();
      refused += (int) answers.stream().filter(answer -> !answer.isEmpty()).count();

      for (String terms :
          List.of("mode: " + pick("shadow", "warn"), "namespaces: [" + TENANT + "]", ENFORCED)) {
        String other = policies("other", false);
        Cluster both = cluster(webhook, main, other, terms);
        for (int w = 0; w < WRITES.size(); w++) {
          Write write = WRITES.get(w);
          if (terms.equals(ENFORCED) && sharesWhatTheFleetShares(write)) {
            continue;
          }
          List<String> answer = answer(both, write);
          assertThat(answer)
              .as(() -> String.join("\n", write.toString(), webhook, main, terms, other))
              .isEqualTo(answers.get(w));
          newlySent += isSent(both, write) && !isSent(alone, write) ? 1 : 0;
        }
      }
    }
    assertThat(newlySent).isGreaterThan(1000);
    assertThat(refused).isGreaterThan(1000);
  }

  @Test
  void aTenantChangesNothingThatIsSentFromOtherNamespaces() {
    int newlySent = 0;
    for (int i = 0; i < 60; i++) {
      String main = policies("main", true);
      String webhook = "failurePolicy: " + pick("Fail", "Fail", "Ignore");
      String terms =
          "namespaces: [%s], mode: %s"
              .formatted(pick(TENANT, "'t*'", "'*am', lab"), pick("enforce", "enforce", "warn"));
      Cluster alone = cluster(webhook, main, "", "");
      Cluster both = cluster(webhook, main, policies("other", true), terms);
      for (Write write : WRITES) {
        for (WebhookKind hook : WebhookKind.values()) {
          int more = calls(both, hook, write).size() - calls(alone, hook, write).size();
          assertThat(calls(both, hook, write)).as(write + terms).hasSizeLessThan(2);
          assertThat(more).as(write + terms).isBetween(0, write.namespace().equals(TENANT) ? 1 : 0);
          newlySent += more;
        }
      }
    }
    assertThat(newlySent).isGreaterThan(100);
  }

  @Test
  void nativePoliciesChangeOnlyWhichRequestsFailClosed() {
    int opened = 0;
    int keptClosed = 0;
    for (int i = 0; i < 50; i++) {
      String main = policies("main", true);
      String other = policies("other", true);
      String terms =
          pick("mode: warn", "namespaces: [" + TENANT + "]", "namespaces: ['t*']", ENFORCED);
      Cluster whole = cluster("", main, other, terms);
      PolicyIndex rest = whole.engine.policies().only(policy -> random.nextInt(3) == 0);
      Cluster split =
          new Cluster(
              whole.registration.withNative(new NativeCoverage(Set.of("a"), rest, "false")),
              whole.engine);
      for (WebhookKind hook : WebhookKind.values()) {
        for (Write write : WRITES) {
          Supplier<String> what = () -> String.join("\n", write.toString(), main, terms, other);
          List<AdmissionRequest> sent = calls(whole, hook, write);
          assertThat(calls(split, hook, write).stream().map(AdmissionRequest::raw).toList())
              .as(what)
              .isEqualTo(sent.stream().map(AdmissionRequest::raw).toList());
          boolean wasClosed = failsClosed(whole, hook, write);
          boolean isClosed = failsClosed(split, hook, write);
          if (wasClosed && canBlock(rest, hook, sent.get(0))) {
            assertThat(isClosed).as(what).isTrue();
            keptClosed++;
          } else if (!wasClosed || rest.size() == 0) {
            assertThat(isClosed).as(what).isFalse();
          }
          opened += wasClosed && !isClosed ? 1 : 0;
        }
      }
    }
    assertThat(opened).isGreaterThan(1000);
    assertThat(keptClosed).isGreaterThan(200);
  }

  private boolean failsClosed(Cluster cluster, WebhookKind hook, Write write) {
    MapValue all = cluster.registration.object(hook).orElse(MapValue.EMPTY);
    List<Value> closed =
        all.at("webhooks").items().stream().filter(Registration::failsClosed).toList();
    return !apiServer.calls(all.with("webhooks", ListValue.copyOf(closed)), write).isEmpty();
  }

  /** Whether these policies alone deny or change it, in a namespace that exists. */
  private static boolean canBlock(
      PolicyIndex policies, WebhookKind hook, AdmissionRequest request) {
    if (List.of(UNKNOWN, UNAVAILABLE).contains(request.namespace())) {
      return false;
    }
    Phase phase = hook == WebhookKind.MUTATING ? Phase.MUTATE : Phase.VALIDATE;
    EvaluationInput input =
        new EvaluationInput(phase, request, (key, steps) -> fact(key), Instant.EPOCH);
    Engine engine = new Engine("one", MapValue.EMPTY, policies, false, false);
    Decision decision = (Decision) engine.attempt(input, Steps.unlimited(), Steps.unlimited());
    return !decision.allowed() || decision.change() != null;
  }

  /**
   * Any enforced policy of the fleet brings the namespace check with it, and has its version of a
   * resource sent to the others.
   */
  private static boolean sharesWhatTheFleetShares(Write write) {
    return List.of(UNKNOWN, UNAVAILABLE).contains(write.namespace())
        || write.endpoint().hasOtherVersions();
  }

  private Cluster cluster(String webhook, String main, String other, String terms) {
    Workspace workspace = new Workspace(folder);
    workspace.write("main.yaml", main);
    workspace.write("other.yaml", other);
    workspace.write("cluster.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    Path config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            clusters: [{name: one, snapshot: cluster.yaml, auth: none, webhook: {%s}}]
            policySets: [{name: main, path: main.yaml}, %s]
            """
                .formatted(
                    webhook,
                    other.isEmpty() ? "" : "{name: other, path: other.yaml, " + terms + "}"));
    Problems problems = new Problems();
    CompiledConfig compiled = CompiledConfig.load(config, new FileWatch(), problems);
    assertThat(problems.errors()).as(main + other).isEmpty();
    CompiledConfig.ClusterPolicies cluster = requireNonNull(compiled).clusters().get(0);
    WebhookAddress address =
        new WebhookAddress(URI.create("https://gate.example.com"), "one", "", "");
    return new Cluster(new Registration(compiled.server(), cluster, address), cluster.engine());
  }

  private List<AdmissionRequest> calls(Cluster cluster, WebhookKind hook, Write write) {
    return apiServer.calls(cluster.registration.object(hook).orElse(MapValue.EMPTY), write);
  }

  private boolean isSent(Cluster cluster, Write write) {
    return !calls(cluster, WebhookKind.VALIDATING, write).isEmpty();
  }

  /** The denials and patches of all the calls for one write. */
  private List<String> answer(Cluster cluster, Write write) {
    List<String> answer = new ArrayList<>();
    for (WebhookKind hook : WebhookKind.values()) {
      List<AdmissionRequest> calls = calls(cluster, hook, write);
      assertThat(calls.size())
          .as(() -> write + " by " + cluster.registration.objects())
          .isLessThan(2);
      for (AdmissionRequest request : calls) {
        Phase phase = hook == WebhookKind.MUTATING ? Phase.MUTATE : Phase.VALIDATE;
        EvaluationInput input =
            new EvaluationInput(phase, request, (key, steps) -> fact(key), Instant.EPOCH);
        Decision decision =
            (Decision) cluster.engine.attempt(input, Steps.unlimited(), Steps.unlimited());
        if (!decision.allowed()) {
          answer.add(decision.status().code() + " " + decision.message());
        } else if (decision.change() != null) {
          answer.add(Json.text(decision.change().patch()));
        }
      }
    }
    return answer;
  }

  private static Fact fact(FactKey key) {
    if (key.equals(FactKey.namespace(UNAVAILABLE))) {
      return new Fact.Unavailable("timed out");
    }
    boolean absent =
        key instanceof FactKey.ResourceMapping mapping
            ? ModelApiServer.ENDPOINTS.stream()
                .noneMatch(each -> each.type().equals(mapping.type()))
            : key.equals(FactKey.namespace(UNKNOWN));
    return absent ? Fact.ABSENT : new Fact.Found(MapValue.EMPTY);
  }

  /**
   * Those that act deny or change everything that they judge, and tell the version that they saw.
   */
  private String policies(String set, boolean act) {
    return IntStream.range(0, 1 + random.nextInt(3))
        .mapToObj(i -> policy(set + i, act, i == 0))
        .collect(Collectors.joining("\n---\n", "---\n", "\n"));
  }

  private String policy(String name, boolean acts, boolean first) {
    return switch (random.nextInt(acts ? 9 : 6)) {
      case 0, 1, 2 ->
          kubernetes(
              "ValidatingAdmissionPolicy",
              name,
              rules(acts),
              "validations: [{expression: '%s', messageExpression: 'request.kind.group + request.kind.version + string(dyn(object == null ? oldObject : object).apiVersion)'}]"
                  .formatted(!acts),
              "validationActions: [%s]".formatted(pick("Deny", "Deny", "Warn")));
      case 3 ->
          kubernetes(
              "MutatingAdmissionPolicy",
              name,
              rules(acts).replace("DELETE", "UPDATE"),
              "reinvocationPolicy: Never, matchConditions: [{name: c, expression: '%s'}], mutations: [{patchType: JSONPatch, jsonPatch: {expression: \"[JSONPatch{op: 'add', path: '/spec/seen', value: object.apiVersion}]\"}}]"
                  .formatted(acts),
              "matchResources: {}");
      case 4, 5 -> constraint(name, acts);
      case 6 ->
          """
          {apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: %s},
           spec: {%s, location: metadata.labels.seen, parameters: {assign: {value: it}}}}\
          """
              .formatted(name, match());
      case 7 ->
          """
          {apiVersion: expansion.gatekeeper.sh/v1beta1, kind: ExpansionTemplate, metadata: {name: %s},
           spec: {applyTo: [{groups: [apps], versions: [v1], kinds: [Deployment]}], templateSource: spec.%s, generatedGVK: {version: v1, kind: Pod}}}\
          """
              .formatted(name, pick("template", "missing"));
      default ->
          first
              ? "policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_no_exec, enabled: True}]"
              : constraint(name, acts);
    };
  }

  private static String kubernetes(
      String kind, String name, String rules, String policy, String binding) {
    return """
        {apiVersion: admissionregistration.k8s.io/v1, kind: %1$s, metadata: {name: %2$s}, spec: {matchConstraints: %3$s, %4$s}}
        ---
        {apiVersion: admissionregistration.k8s.io/v1, kind: %1$sBinding, metadata: {name: %2$s}, spec: {policyName: %2$s, %5$s}}\
        """
        .formatted(kind, name, rules, policy, binding);
  }

  /** Only the added set has one version of a star that covers custom resources. */
  private String rules(boolean acts) {
    String[] resource =
        pick(
                "''|v1|pods",
                "''|v1|pods/status, pods/exec",
                "''|'*'|'pods/*', nodes",
                "''|v1|events",
                "events.k8s.io|v1|events",
                "apps|v1|deployments, deployments/status",
                "autoscaling|v1|horizontalpodautoscalers",
                "autoscaling|v2|horizontalpodautoscalers",
                "autoscaling|v2|'*'",
                "example.com|v1|geese, geese/scale",
                "example.com|v2|geese",
                "example.com|'*'|ducks",
                "'*'|'*'|'*/scale'",
                acts ? "'*'|'*'|'*'" : "'*'|v1|'*/*'",
                "'*'|'*'|'*/*'")
            .split("\\|", -1);
    return "{matchPolicy: %s, resourceRules: [{apiGroups: [%s], apiVersions: [%s], resources: [%s], operations: [%s], scope: '%s'}]}"
        .formatted(
            pick("Equivalent", "Equivalent", "Exact"),
            resource[0],
            resource[1],
            resource[2],
            pick("'*'", "'*'", "CREATE", "CREATE, UPDATE", "DELETE", "UPDATE, CONNECT"),
            scope());
  }

  private String constraint(String name, boolean acts) {
    String code =
        random.nextBoolean()
            ? "rego: \"package p\\nviolation[{`msg`: input.review.object.apiVersion}] { %s; %s }\""
                .formatted(
                    acts, pick("true", "true", "input.review.operation == input.parameters.on[_]"))
            : "code: [{engine: K8sNativeValidation, source: {validations: [{expression: '%s'}]}}]"
                .formatted(acts ? "!has(object.spec)" : "true");
    return """
        {apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: %1$s},
         spec: {crd: {spec: {names: {kind: %2$s}}}, targets: [{target: admission.k8s.gatekeeper.sh, operations: [%3$s], %4$s}]}}
        ---
        {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: %2$s, metadata: {name: c}, spec: {%5$s, parameters: {"on": [%6$s]}}}\
        """
        .formatted(
            name,
            Character.toUpperCase(name.charAt(0)) + name.substring(1),
            pick("", "", "", "'*'", "DELETE"),
            code,
            match(),
            pick("CREATE", "DELETE", "UPDATE, CONNECT"));
  }

  private String match() {
    return "match: {scope: '%s', kinds: [%s]}"
        .formatted(
            scope(),
            pick(
                "",
                "{apiGroups: [''], kinds: [Pod]}",
                "{apiGroups: [''], kinds: [Pod, Event, Misspelt]}",
                "{kinds: [Deployment, Scale]}",
                "{apiGroups: [autoscaling], kinds: ['*']}",
                "{apiGroups: [example.com], kinds: [Goose]}"));
  }

  private String scope() {
    return pick("*", "*", "*", "Namespaced", "Cluster");
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
