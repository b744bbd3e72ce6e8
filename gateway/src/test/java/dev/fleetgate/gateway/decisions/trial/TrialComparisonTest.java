package dev.fleetgate.gateway.decisions.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.gateway.policyset.TrialPolicies;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrialComparisonTest {
  private static final String GOLD = validating("gold", "object.metadata.labels.tier == 'gold'");
  private static final String OWNED = validating("owned", "'owner' in object.metadata.labels");
  private static final String OWNER =
      """
      ---
      apiVersion: mutations.gatekeeper.sh/v1
      kind: AssignMetadata
      metadata: {name: owner}
      spec: {location: metadata.labels.owner, parameters: {assign: {value: shop}}}
      """;
  private static final String EXEMPT =
      "---\n{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: old}, spec: {policies: [gold], names: [web], reason: old}}\n";

  @TempDir Path folder;
  private String scope = "";
  private final TrialTally tally = new TrialTally();
  private Engine engine;
  private TrialPolicies trial;

  private static String validating(String name, String expression) {
    return Workspace.onCreate(
        name, "pods", "validations: [{expression: \"" + expression + "\"}]", "");
  }

  private CompiledConfig compile(String policies) {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", policies);
    Path config =
        workspace.write(
            "fleetgate.yaml",
            "{version: 1, clusters: [{name: one, snapshot: one.yaml, auth: none}], policySets: [{name: all, path: policies, rollout: {stages: [{trial: 1m}]}, "
                + scope
                + "}]}");
    Problems problems = new Problems();
    CompiledConfig compiled = CompiledConfig.load(config, new FileWatch(), problems);
    assertThat(problems.errors()).isEmpty();
    return compiled;
  }

  private void change(String before, String after) {
    SetVersion old = compile(before).linker().versionOf("all");
    CompiledConfig latest = compile(after);
    StagedSet set =
        new StagedSet(
            latest.config().policySets().get(0).rollout(),
            List.of(old),
            old,
            new StagedSet.Candidate(latest.linker().versionOf("all"), 0, 1));
    CompiledConfig.ClusterPolicies policies =
        new StagedConfig(latest, Map.of("all", set), Map.of())
            .place(latest.clusters().get(0), new Problems())
            .orElseThrow()
            .policies();
    engine = policies.engine();
    trial = policies.trials().get(0);
  }

  private List<String> changed() {
    return TrialRunner.changedPolicies(trial.change()).toList();
  }

  /** The request saw its namespace, and no other fact can be had. */
  private AnsweredRequest answered(Phase phase, MapValue json) throws InvalidReviewException {
    AdmissionRequest request = AdmissionReview.of(Json.parse(Reviews.review(json))).request();
    Fact shop = new Fact.Found(Json.parse("{\"metadata\": {\"name\": \"shop\"}}"));
    Instant now = Instant.now();
    Decision decision =
        engine.conclude(
            new EvaluationInput(phase, request, (key, steps) -> shop, now), 1_000_000, "unused");
    return new AnsweredRequest(
        engine,
        phase,
        request,
        now,
        decision,
        List.of(new EvaluatedRequest.Read(FactKey.namespace("shop"), shop, false)),
        FactRouter.EMPTY);
  }

  private TrialEvidence compare(Phase phase, MapValue request) throws InvalidReviewException {
    new TrialComparison(
            answered(phase, request), trial.change(), tally, Deadline.in(Duration.ofMinutes(1)))
        .compare();
    return tally.take().evidence();
  }

  private List<TrialCount> found(Phase phase, String tier) throws InvalidReviewException {
    TrialEvidence evidence = compare(phase, Reviews.request("shop", tier));
    return Stream.of(TrialCount.values())
        .filter(type -> type != TrialCount.REQUESTS && evidence.count(type) > 0)
        .toList();
  }

  @Test
  void onlyWhatAChangeCanAffectIsRun() throws InvalidReviewException {
    change(GOLD + OWNED, "# moved\n" + OWNED + GOLD);
    assertThat(trial.change().isEmpty()).isTrue();
    String other = validating("other", "true");
    change(GOLD + other, GOLD.replace("'gold'", "'tin'") + other);
    assertThat(changed()).containsExactly("all:gold/gold");
    assertThat(found(Phase.VALIDATE, "gold")).containsExactly(TrialCount.NEW_DENIALS);
    assertThat(found(Phase.VALIDATE, "tin")).containsExactly(TrialCount.NEWLY_ALLOWED);
  }

  @Test
  void aChangedExemptionChangesItsPolicyAlsoInATenantsSet() throws InvalidReviewException {
    scope = "namespaces: [shop]";
    change(GOLD + EXEMPT + validating("other", "true"), GOLD + validating("other", "true"));
    assertThat(changed()).containsExactly("all:gold/gold");
    assertThat(found(Phase.VALIDATE, "tin")).containsExactly(TrialCount.NEW_DENIALS);
    change(GOLD, GOLD + EXEMPT);
    assertThat(found(Phase.VALIDATE, "tin")).containsExactly(TrialCount.NEWLY_ALLOWED);
  }

  @Test
  void aChangedParamChangesItsPolicy() throws InvalidReviewException {
    String policy =
        Workspace.onCreate(
            "tier",
            "pods",
            "paramKind: {apiVersion: v1, kind: ConfigMap}\n  validations: [{expression: object.metadata.labels.tier == params.data.tier}]",
            "paramRef: {name: tier, parameterNotFoundAction: Deny}");
    String param =
        "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: tier, namespace: shop}, data: {tier: gold}}";
    change(policy + param, policy + param.replace("gold", "tin"));
    assertThat(changed()).containsExactly("all:tier/tier");

    // Its param is in the cluster, which does not answer.
    change(GOLD, GOLD + policy);
    TrialEvidence evidence = compare(Phase.VALIDATE, Reviews.request("shop", "gold"));
    assertThat(evidence.undeterminedPolicies()).containsExactly("all:tier/tier");
    assertThat(found(Phase.VALIDATE, "gold")).containsExactly(TrialCount.UNDETERMINED);
  }

  @Test
  void anErrorCountsEvenIfTheRequestWasDeniedAnyway() throws InvalidReviewException {
    change(GOLD, GOLD + validating("broken", "object.spec.missing == 1"));
    assertThat(found(Phase.VALIDATE, "tin")).containsExactly(TrialCount.ERRORS);
  }

  @Test
  void validatorsSeeWhatTheNewMutatorsWouldDo() throws InvalidReviewException {
    change(GOLD, GOLD + OWNER + OWNED);
    assertThat(found(Phase.VALIDATE, "gold")).isEmpty();
    assertThat(found(Phase.MUTATE, "gold")).containsExactly(TrialCount.CHANGED_MUTATIONS);
    change(OWNER + OWNED, OWNED);
    assertThat(found(Phase.MUTATE, "gold"))
        .containsExactly(TrialCount.NEW_DENIALS, TrialCount.CHANGED_MUTATIONS);
  }

  @Test
  void aChangedValidatorMissesWhatARemovedMutatorAdded() throws InvalidReviewException {
    change(OWNER + OWNED, validating("owned", "has(object.metadata.labels.owner)"));
    assertThat(found(Phase.MUTATE, "gold"))
        .containsExactly(TrialCount.NEW_DENIALS, TrialCount.CHANGED_MUTATIONS);
  }

  @Test
  void aPolicyThatMatchesNoRequestStaysUnseen() throws InvalidReviewException {
    change(
        GOLD,
        GOLD
            + validating("passing", "true")
            + Workspace.onCreate(
                "never",
                "pods",
                "matchConditions: [{name: never, expression: 'false'}]\n  validations: [{expression: 'false'}]",
                ""));
    assertThat(compare(Phase.VALIDATE, Reviews.request("shop", "gold")).unseenPolicies())
        .containsExactly("all:never/never");
  }

  @Test
  void anExampleQuotesNoSecret() throws InvalidReviewException {
    change(
        GOLD,
        Workspace.onCreate(
            "quote",
            "secrets",
            "validations: [{expression: 'false', messageExpression: \"'has ' + object.data.key\"}]",
            ""));
    MapValue request =
        Reviews.request("shop", "")
            .with("kind", ObjectType.SECRET.toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with(
                "object",
                Json.parse(
                    "{\"apiVersion\": \"v1\", \"kind\": \"Secret\", \"data\": {\"key\": \"aHVudGVyMg==\"}}"));
    assertThat(Json.text(compare(Phase.VALIDATE, request).describe()))
        .contains("newDenials", "developer", PolicyResult.WITHHELD)
        .doesNotContain("aHVudGVyMg");
  }

  @Test
  void aRequestForWhichThereIsNoRoomIsCountedAsDropped() throws InvalidReviewException {
    change(GOLD, OWNED);
    try (TrialRunner runner = new TrialRunner(4096)) {
      runner.offer(
          trial, answered(Phase.VALIDATE, Reviews.request("shop", "gold")), 16384, () -> 8192);
      assertThat(runner.tally("all", 1).take().evidence().count(TrialCount.DROPPED)).isEqualTo(1);
    }
  }
}
