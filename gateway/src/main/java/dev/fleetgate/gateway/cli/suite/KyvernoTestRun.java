package dev.fleetgate.gateway.cli.suite;

import static dev.fleetgate.gateway.cli.suite.KyvernoExpectation.SKIP;
import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.cli.suite.KyvernoExpectation.ResourceName;
import dev.fleetgate.gateway.cli.suite.TestedPolicy.RuleVerdict;
import dev.fleetgate.gateway.image.StatedImages;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Runs a Kyverno test. Each resource that one of its results names is a case. */
final class KyvernoTestRun {
  /** What a policy made of a resource. */
  private static final class Response {
    final List<RuleVerdict> verdicts = new ArrayList<>();
    Value patched = NullValue.NULL;
  }

  private final String name;
  private final KyvernoSuite suite;
  private final KyvernoRequests requests;
  private final List<TestedPolicy> policies;
  private final IdentityHashMap<Manifest, IdentityHashMap<TestedPolicy, Response>> responses =
      new IdentityHashMap<>();
  private final Map<String, List<Manifest>> patchedFiles = new HashMap<>();

  private KyvernoTestRun(String name, KyvernoSuite suite, Problems problems) {
    this.name = name;
    this.suite = suite;
    this.requests =
        new KyvernoRequests(suite.values(), suite.user(), new CaseFacts(suite.cluster()));
    List<Manifest> others =
        suite.policies().stream().filter(each -> !TestedPolicy.isPolicy(each)).toList();
    this.policies =
        suite.policies().stream()
            .filter(TestedPolicy::isPolicy)
            .map(policy -> TestedPolicy.load(policy, others, suite.values()))
            .sorted(Comparator.comparing(policy -> !policy.hasRules()))
            .toList();
    for (KyvernoExpectation expected : suite.results()) {
      if (!expected.patched().string().isEmpty()) {
        patchedFiles.computeIfAbsent(
            expected.patched().string(),
            path -> KyvernoSuite.objects(List.of(expected.patched()), problems));
      }
    }
  }

  static List<CaseResult> of(Manifest test) {
    String name = KyvernoSuite.nameOf(test);
    Problems problems = new Problems();
    KyvernoTestRun run = new KyvernoTestRun(name, KyvernoSuite.read(test, problems), problems);
    if (!problems.hasErrors()) {
      run.suite.resources().forEach(resource -> run.evaluate(resource, problems));
    }
    if (problems.hasErrors()) {
      return List.of(CaseResult.of(test.location(), name, "", lines(problems.errors())));
    }
    List<CaseResult> results = new ArrayList<>();
    run.suite.results().forEach(expected -> results.addAll(run.judge(expected)));
    Field checks = test.root().get("checks");
    if (!checks.value().items().isEmpty()) {
      String reason =
          "checks cannot run: Fleetgate evaluates no assertion trees; state results instead";
      results.add(CaseResult.refused(checks.location(), name, "checks", List.of(reason)));
    }
    return results.isEmpty() ? List.of(CaseResult.skipped(test.location(), name, "")) : results;
  }

  /** All policies mutate in turn, and then all validate the result. */
  private void evaluate(Manifest resource, Problems problems) {
    IdentityHashMap<TestedPolicy, Response> byPolicy = new IdentityHashMap<>();
    responses.put(resource, byPolicy);
    List<TestedPolicy> running = policies.stream().filter(each -> each.errors().isEmpty()).toList();
    MapValue object = requests.objectOf(resource);
    try {
      for (Phase phase : List.of(Phase.MUTATE, Phase.VALIDATE)) {
        for (TestedPolicy policy : running) {
          Value stated =
              policy.hasRules()
                  ? suite.values().request(policy.manifest().name(), resource.name())
                  : NullValue.NULL;
          AdmissionRequest request = requests.of(resource, object, stated);
          TestedPolicy.PhaseResult result = policy.run(phase, request, requests.facts());
          Response response = byPolicy.computeIfAbsent(policy, unused -> new Response());
          response.verdicts.addAll(result.verdicts());
          if (phase == Phase.MUTATE
              && !result.verdicts().isEmpty()
              && result.object() instanceof MapValue changed) {
            object = changed;
          }
          // Kyverno compares what a ClusterPolicy left, but what all MutatingPolicies left.
          if (phase == Phase.MUTATE || policy.manifest().type().kind().endsWith("MutatingPolicy")) {
            response.patched = object;
          }
        }
      }
    } catch (InvalidReviewException error) {
      problems.error(resource.location(), String.valueOf(error.getMessage()));
    }
  }

  private List<CaseResult> judge(KyvernoExpectation expected) {
    List<TestedPolicy> named = policiesOf(expected);
    List<Problem> errors = named.stream().flatMap(each -> each.errors().stream()).toList();
    List<ResourceName> resources = expected.resources();
    List<CaseResult> results = new ArrayList<>();
    for (int i = 0; i < Math.max(1, resources.size()); i++) {
      String title = expected.title(resources.isEmpty() ? "" : resources.get(i).toString());
      List<String> failures = lines(errors);
      if (errors.stream().anyMatch(error -> error.refusal() != null)) {
        results.add(CaseResult.refused(expected.location(), name, title, failures));
        continue;
      } else if (named.isEmpty()) {
        List<String> known = policies.stream().map(each -> each.manifest().name()).toList();
        failures =
            List.of("the test has no such policy" + Spelling.suggest(expected.policy(), known));
      } else if (errors.isEmpty()) {
        failures =
            resources.isEmpty()
                ? failuresOfAll(expected, named)
                : failuresOfNamed(expected, named, resources.get(i));
      }
      results.add(
          !failures.isEmpty()
                  && failures.stream().allMatch(each -> each.contains(StatedImages.NOT_STATED))
              ? CaseResult.refused(expected.location(), name, title, failures)
              : CaseResult.of(expected.location(), name, title, failures));
    }
    return results;
  }

  private List<TestedPolicy> policiesOf(KyvernoExpectation expected) {
    ResourceName wanted = ResourceName.parse(expected.policy());
    List<TestedPolicy> named =
        policies.stream().filter(each -> each.manifest().name().equals(wanted.name())).toList();
    return preferring(
        preferring(named, each -> wanted.names(each.manifest())),
        each ->
            expected.policyKind().isEmpty()
                ? each.hasRules()
                : each.manifest().type().kind().endsWith(expected.policyKind()));
  }

  /** Those that pass the test, or all if none does. */
  private static <T> List<T> preferring(List<T> all, Predicate<T> test) {
    List<T> preferred = all.stream().filter(test).toList();
    return preferred.isEmpty() ? all : preferred;
  }

  private List<String> failuresOfNamed(
      KyvernoExpectation expected, List<TestedPolicy> named, ResourceName wanted) {
    List<Manifest> found = suite.resources().stream().filter(wanted::names).toList();
    if (found.isEmpty()) {
      List<String> known = suite.resources().stream().map(Manifest::name).toList();
      return unless(
          expected, "the test has no such resource" + Spelling.suggest(wanted.name(), known));
    }
    return preferring(found, each -> each.type().kind().equals(expected.kind())).stream()
        .flatMap(resource -> failures(expected, named, resource).stream())
        .toList();
  }

  /** A result that names no resource is about those of its kind that the rule matches. */
  private List<String> failuresOfAll(KyvernoExpectation expected, List<TestedPolicy> named) {
    List<Manifest> matched =
        preferring(suite.resources(), each -> each.type().kind().equals(expected.kind())).stream()
            .filter(
                resource ->
                    named.stream()
                        .flatMap(policy -> verdicts(expected, policy, resource).stream())
                        .anyMatch(KyvernoTestRun::isMatched))
            .toList();
    return matched.isEmpty()
        ? unless(expected, "it matches none of the test's resources")
        : matched.stream().flatMap(each -> failures(expected, named, each).stream()).toList();
  }

  /** Where there is no result, only a skip is met. */
  private static List<String> unless(KyvernoExpectation expected, String why) {
    return expected.result().equals(SKIP)
        ? List.of()
        : List.of("expected " + expected.result() + ", but " + why);
  }

  private static boolean isMatched(RuleVerdict verdict) {
    return !verdict.result().equals(TestedPolicy.UNMATCHED);
  }

  private Response response(TestedPolicy policy, Manifest resource) {
    return requireNonNull(requireNonNull(responses.get(resource)).get(policy));
  }

  private List<RuleVerdict> verdicts(
      KyvernoExpectation expected, TestedPolicy policy, Manifest resource) {
    return response(policy, resource).verdicts.stream()
        .filter(verdict -> !policy.hasRules() || expected.namesRule(verdict.rule()))
        .toList();
  }

  private List<String> failures(
      KyvernoExpectation expected, List<TestedPolicy> named, Manifest resource) {
    List<String> failures = new ArrayList<>();
    boolean matched = false;
    for (TestedPolicy policy : named) {
      List<RuleVerdict> verdicts =
          verdicts(expected, policy, resource).stream().filter(KyvernoTestRun::isMatched).toList();
      // Of a policy's bindings, one that objects decides.
      for (RuleVerdict verdict : preferring(verdicts, each -> !each.result().equals("pass"))) {
        if (!meets(expected.result(), verdict.result(), policy)) {
          failures.add(
              "expected %s, but got %s for %s%s"
                  .formatted(expected.result(), verdict.result(), resource, detail(verdict)));
        }
      }
      if (!verdicts.isEmpty()) {
        matched = true;
        failures.addAll(patchFailures(expected, resource, response(policy, resource).patched));
      }
    }
    return matched ? failures : unless(expected, mismatch(expected, named.get(0), resource));
  }

  private String mismatch(KyvernoExpectation expected, TestedPolicy policy, Manifest resource) {
    List<RuleVerdict> verdicts = verdicts(expected, policy, resource);
    if (verdicts.isEmpty() && policy.hasRules() && !policy.rules().contains(expected.rule())) {
      return "the policy has no rule \"%s\"%s"
          .formatted(expected.rule(), Spelling.suggest(expected.rule(), policy.rules()));
    }
    return "it does not match " + resource + (verdicts.isEmpty() ? "" : detail(verdicts.get(0)));
  }

  private static String detail(RuleVerdict verdict) {
    return verdict.detail().isEmpty() ? "" : ": " + verdict.detail();
  }

  /** Kyverno reports the failure of a policy that is not scored as a warning. */
  private static boolean meets(String expected, String actual, TestedPolicy policy) {
    Value annotations = policy.manifest().root().value().at("metadata").at("annotations");
    return expected.equals(actual)
        || (expected.equals("warn")
            && actual.equals("fail")
            && annotations.at("policies.kyverno.io/scored").text().equals("false"));
  }

  private List<String> patchFailures(KyvernoExpectation expected, Manifest resource, Value actual) {
    String path = expected.patched().string();
    if (path.isEmpty()) {
      return List.of();
    }
    ResourceName same =
        new ResourceName(
            resource.type().apiVersion(),
            resource.type().kind(),
            KyvernoRequests.namespaceOf(resource),
            resource.name());
    return requireNonNull(patchedFiles.get(path)).stream()
        .filter(same::names)
        .findFirst()
        .map(wanted -> PatchedResources.differences(requests.objectOf(wanted), actual))
        .orElseGet(() -> unless(expected, path + " does not hold " + resource));
  }

  private static List<String> lines(List<Problem> problems) {
    return problems.stream().map(Problem::toString).toList();
  }
}
