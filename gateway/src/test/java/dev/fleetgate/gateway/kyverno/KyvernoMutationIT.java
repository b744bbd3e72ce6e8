package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.kyverno.RandomMutateRules.Case;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.testbed.Binaries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares generated mutate rules with Kyverno's CLI. {@code -Dkyverno.mutation.batches=100} is the
 * long form.
 */
class KyvernoMutationIT {
  private static final int BATCHES = Integer.getInteger("kyverno.mutation.batches", 2);
  private static final int CASES_PER_BATCH = 120;

  /** Stands for the result of a rule that has an error. */
  private static final Value ERROR = MapValue.EMPTY;

  @TempDir Path folder;

  @Test
  void generatedRulesGiveKyvernosObjects() throws Exception {
    Path kyverno = Binaries.find("kyverno");
    List<String> differences = new ArrayList<>();
    int changed = 0;
    int errors = 0;
    for (int seed = 0; seed < BATCHES; seed++) {
      RandomMutateRules random = new RandomMutateRules(seed);
      List<Case> cases =
          IntStream.range(0, CASES_PER_BATCH).mapToObj(i -> random.next("case-" + i)).toList();
      List<Value> expected = byKyverno(kyverno, cases);
      for (int i = 0; i < cases.size(); i++) {
        Case each = cases.get(i);
        Value actual = byFleetgate(each);
        errors += actual.equals(ERROR) ? 1 : 0;
        changed += actual.equals(ERROR) || actual.equals(each.object()) ? 0 : 1;
        if (!actual.equals(expected.get(i))) {
          differences.add(
              "%nseed %d%nrules %s%nobject %s%nkyverno %s%nfleetgate %s"
                  .formatted(
                      seed,
                      Json.text(ListValue.copyOf(each.mutations())),
                      Json.text(each.object()),
                      Json.text(expected.get(i)),
                      Json.text(actual)));
        }
      }
    }
    assertThat(differences.stream().limit(3)).as("%d differ", differences.size()).isEmpty();
    assertThat(changed).isGreaterThan(BATCHES * CASES_PER_BATCH / 3);
    assertThat(errors).isPositive();
  }

  /** One policy has the rules of all cases, and each rule names its object. */
  private List<Value> byKyverno(Path kyverno, List<Case> cases) throws Exception {
    Path policy = Files.writeString(folder.resolve("policy.yaml"), Json.text(policy(cases)));
    Path objects =
        Files.writeString(
            folder.resolve("objects.yaml"),
            cases.stream()
                .map(each -> Json.text(each.object()))
                .collect(Collectors.joining("\n---\n")));
    Path log = folder.resolve("log.txt");
    Path output = Files.createTempDirectory(folder, "patched");
    Process process =
        new ProcessBuilder(
                kyverno.toString(),
                "apply",
                policy.toString(),
                "-r",
                objects.toString(),
                "-o",
                output.toString(),
                "--continue-on-fail")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("kyverno ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    List<Value> patched = new ArrayList<>();
    for (Case each : cases) {
      Path file = output.resolve(StoredObjects.name(each.object()) + "-mutated.yaml");
      assertThat(file).as(Files.readString(log).replaceAll("(?m)^(Mutation.*)?\n", "")).exists();
      SourceFile source = new SourceFile("patched.yaml", Files.readAllBytes(file));
      patched.add(Documents.read(source, new Problems()).get(0).value());
    }
    return patched;
  }

  private static Value byFleetgate(Case given) throws InvalidReviewException {
    Problems problems = new Problems();
    SourceFile file = new SourceFile("policy.json", Json.bytes(policy(List.of(given))));
    PolicySet set = PolicySet.compile(Location.of("set"), List.of(file), problems);
    PolicyIndex index =
        Linker.linkAlone(set, LinkContext.Purpose.ADMISSION, Instant.EPOCH, problems);
    assertThat(problems.errors()).isEmpty();
    ObjectType type = ObjectType.of(given.object());
    String review =
        """
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
          "uid": "u", "operation": "CREATE", "namespace": "default", "name": "%1$s", "object": %2$s,
          "kind": {"group": "%3$s", "version": "v1", "kind": "%4$s"},
          "resource": {"group": "%3$s", "version": "v1", "resource": "%5$ss"}}}
        """
            .formatted(
                StoredObjects.name(given.object()),
                Json.text(given.object()),
                type.group(),
                type.kind(),
                type.kind().toLowerCase(Locale.ROOT));
    EvaluationInput input =
        new EvaluationInput(
            Phase.MUTATE,
            AdmissionReview.of(Json.parse(review)).request(),
            (key, steps) -> new Fact.Found(MapValue.EMPTY),
            Instant.EPOCH);
    Decision decision =
        (Decision)
            new Engine("one", MapValue.EMPTY, index, false, false)
                .attempt(input, Steps.unlimited(), Steps.unlimited());
    if (!decision.allowed()) {
      return ERROR;
    }
    return decision.change() == null ? given.object() : decision.change().object();
  }

  private static MapValue policy(List<Case> cases) {
    List<Value> rules = new ArrayList<>();
    for (Case each : cases) {
      String match =
          """
          {"any": [{"resources": {"kinds": ["%s"], "names": ["%s"]}}]}"""
              .formatted(each.object().at("kind").text(), StoredObjects.name(each.object()));
      for (MapValue mutate : each.mutations()) {
        rules.add(
            MapValue.builder()
                .put("name", "rule-" + rules.size())
                .put("match", Json.parse(match))
                .put("mutate", mutate)
                .build());
      }
    }
    return MapValue.builder()
        .put("apiVersion", "kyverno.io/v1")
        .put("kind", "ClusterPolicy")
        .put("metadata", MapValue.builder().put("name", "generated").build())
        .put("spec", MapValue.EMPTY.with("rules", ListValue.copyOf(rules)))
        .build();
  }
}
