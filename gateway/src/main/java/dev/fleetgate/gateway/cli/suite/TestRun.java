package dev.fleetgate.gateway.cli.suite;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.evaluation.EngineDriver;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.load.Dialects;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.TestSetup;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs one test of a suite: loads its policies as a set, and evaluates each case against its
 * inventory.
 */
final class TestRun {

  private final Suite.Test test;
  private final List<SourceFile> files = new ArrayList<>();

  private TestRun(Suite.Test test) {
    this.test = test;
  }

  static List<CaseResult> of(Suite suite) {
    return suite.tests().stream().flatMap(test -> new TestRun(test).run().stream()).toList();
  }

  private List<CaseResult> run() {
    if (test.skip()) {
      return List.of(CaseResult.skipped(test.location(), test.name(), ""));
    }
    Problems problems = new Problems();
    Stream.concat(test.policies().stream(), Stream.ofNullable(test.constraint()))
        .distinct()
        .forEach(path -> files.addAll(read(path, problems)));
    boolean readable = !problems.hasErrors();
    Map<Suite.Case, List<MapValue>> inventories = new HashMap<>();
    test.cases().stream()
        .filter(each -> !each.skip())
        .forEach(each -> inventories.put(each, inventory(each, problems)));
    TestSetup setup = setup(inventories.values());
    PolicySet set = PolicySet.compile(test.location(), files, setup.settings(), problems);
    PolicyIndex policies = Linker.linkAlone(set, LinkContext.Purpose.TEST, Instant.now(), problems);
    if (test.invalid() && readable) {
      boolean refused =
          problems.hasErrors() && problems.errors().stream().allMatch(this::isInConstraint);
      List<String> failures = new ArrayList<>(errors(problems));
      failures.add(0, "expected: the constraint, and only it, to be invalid");
      return resultOfTest(refused ? List.of() : failures);
    }
    return problems.hasErrors()
        ? resultOfTest(errors(problems))
        : runCases(policies, setup, inventories);
  }

  private boolean isInConstraint(Problem error) {
    return error.location().file().equals(String.valueOf(test.constraint()))
        && error.message().startsWith("spec");
  }

  private List<CaseResult> runCases(
      PolicyIndex policies, TestSetup setup, Map<Suite.Case, List<MapValue>> inventories) {
    if (setup.unbound() || policies.size() == 0) {
      return resultOfTest(
          List.of("no policy is in force: a template or policy needs its constraint or binding"));
    }
    if (test.cases().isEmpty()) {
      return resultOfTest(List.of());
    }
    Engine engine = new Engine("test", MapValue.EMPTY, policies, false, false);
    List<CaseResult> results = new ArrayList<>();
    for (Suite.Case each : test.cases()) {
      if (each.skip()) {
        results.add(CaseResult.skipped(each.location(), test.name(), each.name()));
      } else {
        CaseFacts facts = new CaseFacts(requireNonNull(inventories.get(each)));
        List<String> failures = failures(each, engine, facts, setup.objectsAsWritten());
        results.add(CaseResult.of(each.location(), test.name(), each.name(), failures));
      }
    }
    return results;
  }

  private List<CaseResult> resultOfTest(List<String> failures) {
    return List.of(CaseResult.of(test.location(), test.name(), "", failures));
  }

  private TestSetup setup(Collection<List<MapValue>> inventories) {
    return Dialects.testSetup(
        files.stream()
            .flatMap(file -> Manifest.readAll(file, new Problems()).stream())
            .map(Manifest::type)
            .toList(),
        inventories.stream().flatMap(List::stream).map(ObjectType::of).distinct().toList());
  }

  private static List<MapValue> inventory(Suite.Case testCase, Problems problems) {
    return testCase.inventory().stream()
        .flatMap(path -> objects(path, true, problems).stream())
        .map(Manifest::stored)
        .toList();
  }

  private static List<String> failures(
      Suite.Case testCase, Engine engine, CaseFacts facts, boolean asWritten) {
    Problems problems = new Problems();
    List<Manifest> objects = objects(testCase.object(), !asWritten, problems);
    if (objects.size() != 1 && !problems.hasErrors()) {
      problems.error(
          Location.of(testCase.object()), "must hold one object, but holds " + objects.size());
    }
    try {
      AdmissionRequest request =
          problems.hasErrors() ? null : CaseRequests.of(objects.get(0), facts, asWritten);
      return request == null || problems.hasErrors()
          ? errors(problems)
          : failures(testCase, evaluate(engine, request, facts));
    } catch (InvalidReviewException error) {
      return problems.hasErrors()
          ? errors(problems)
          : List.of(testCase.object() + ": " + error.getMessage());
    }
  }

  private static List<PolicyResult> evaluate(Engine engine, AdmissionRequest request, Facts facts) {

    List<PolicyResult> results = new ArrayList<>();
    AdmissionRequest current = request;
    for (Phase phase : Phase.values()) {
      EvaluationInput input = new EvaluationInput(phase, current, facts, Instant.now());
      // A case's facts are all in memory, so there is nothing to fetch.
      Decision decision = EngineDriver.decide(engine, input, keys -> {});
      results.addAll(decision.results());
      current =
          decision.change() == null ? current : current.withObject(decision.change().object());
    }
    return results;
  }

  private static List<String> failures(Suite.Case testCase, List<PolicyResult> results) {
    List<String> undetermined =
        results.stream().filter(TestRun::isUndetermined).map(PolicyResult::message).toList();
    if (!undetermined.isEmpty()) {
      return undetermined;
    }
    List<String> violations =
        results.stream()
            .filter(result -> result.effect() != PolicyResult.Effect.EXEMPTED)
            .map(
                result ->
                    result instanceof PolicyResult.Objected objected
                        ? objected.finding().violation().text()
                        : result.message())
            .toList();
    List<String> failures = new ArrayList<>();
    testCase.assertions().forEach(assertion -> failures.addAll(assertion.failures(violations)));
    if (!failures.isEmpty()) {
      violations.forEach(violation -> failures.add("  - " + violation));
    }
    return failures;
  }

  private static boolean isUndetermined(PolicyResult result) {
    return result instanceof PolicyResult.Objected objected
        ? objected.finding().status().equals(Status.INTERNAL_ERROR)
        : result instanceof PolicyResult.Undetermined;
  }

  private static List<Manifest> objects(Path path, boolean needsApiVersion, Problems problems) {
    List<Manifest> objects = new ArrayList<>();
    for (SourceFile file : read(path, problems)) {
      for (Manifest manifest : Manifest.readAll(file, problems)) {
        if (manifest.type().kind().isEmpty()) {
          manifest.root().error("not a Kubernetes object: it lacks kind");
        } else if (needsApiVersion && !manifest.isObject()) {
          manifest.root().error("not a Kubernetes object: it lacks apiVersion");
        } else {
          objects.add(manifest);
        }
      }
    }
    return objects;
  }

  private static List<SourceFile> read(Path path, Problems problems) {
    return ManifestFiles.gather(path, FileFilter.ALL, new FileWatch(), problems);
  }

  private static List<String> errors(Problems problems) {
    return problems.errors().stream().map(Problem::toString).toList();
  }
}
