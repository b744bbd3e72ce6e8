package dev.fleetgate.gateway.parity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.parity.Answer.Outcome;
import dev.fleetgate.gateway.testing.Jar;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.node.ObjectNode;

/** The starter Pod Security policies agree with the API server's PodSecurity admission. */
class PodSecurityParityIT {
  private static final List<String> LEVELS = List.of("baseline", "restricted");
  private static final Pattern OFFENDER = Pattern.compile("\\b(main|proxy|setup|debugger|data)\\b");

  private final Random random = new Random(Long.getLong("parity.seed", 1));
  private final Templates templates = new Templates(random, "security.yaml");
  private final Tally tally = new Tally();
  private final Set<List<PodSecurityCheck>> failedTogether = new HashSet<>();

  @ParameterizedTest
  @FieldSource("LEVELS")
  void theSamePodsAreRefusedForTheSameReasons(String level, @TempDir Path folder)
      throws IOException {
    try (ClusterPair pair = new ClusterPair("one", "two")) {
      String namespace = "parity-" + level;
      pair.namespace(namespace, "");
      Calls calls = new Calls(random, templates, pair, namespace);
      pair.serve(
          folder,
          "{name: starter, path: '%s/pod-security-%s', namespaces: [%s]}"
              .formatted(Trees.LIBRARY, level, namespace));
      String labels =
          "metadata: {labels: {pod-security.kubernetes.io/enforce: %1$s, pod-security.kubernetes.io/warn: %1$s}}";
      pair.reference()
          .mergePatch(
              "/api/v1/namespaces/" + namespace, Trees.yaml(labels.formatted(level)).toString())
          .orFail();
      Call probe =
          calls.create(Workload.POD, templates.with(List.of(Trees.yaml("pod: {hostPID: true}"))));
      await().atMost(Jar.TIMEOUT).until(() -> pair.toReference(probe).status() == 403);

      for (ObjectNode trait : templates.traits()) {
        compare(pair, level, calls.create(Workload.pick(random), templates.with(List.of(trait))));
      }
      Stream.generate(calls::any)
          .limit(Calls.GENERATED)
          .forEach(call -> compare(pair, level, call));
    }
    tally.assertAgreement("ALLOWED", "DENIED");
    for (PodSecurityCheck check : PodSecurityCheck.of(level)) {
      assertThat(failedTogether).contains(check.withFewestOthers(level));
    }
  }

  private void compare(ClusterPair pair, String level, Call call) {
    Answer reference = Answer.of(pair.toReference(call));
    Answer gated = Answer.of(pair.toGated(call));
    // PodSecurity refuses Pods, but only warns of workloads.
    String violation =
        Stream.concat(reference.lines().stream(), reference.warnings().stream())
            .filter(text -> text.contains("PodSecurity"))
            .findFirst()
            .orElse("");
    Outcome expected = violation.isEmpty() ? reference.outcome() : Outcome.DENIED;
    List<PodSecurityCheck> failed = PodSecurityCheck.namedByPodSecurity(violation);
    failedTogether.add(failed);
    tally.compare(
        call,
        expected.name(),
        () -> {
          assertThat(gated.outcome()).as("%s against %s", gated, reference).isEqualTo(expected);
          if (expected == Outcome.DENIED) {
            assertThat(gated.code()).isEqualTo(403);
            assertThat(gated.lines())
                .allSatisfy(
                    line ->
                        assertThat(failed).contains(PodSecurityCheck.namedByStarter(line, level)));
            if (failed.size() == 1 && failed.get(0).namesAllOffendersAtOnce()) {
              assertThat(offenders(String.join("\n", gated.lines())))
                  .isEqualTo(offenders(violation));
            }
          }
        });
  }

  private static Set<String> offenders(String message) {
    return OFFENDER.matcher(message).results().map(MatchResult::group).collect(Collectors.toSet());
  }
}
