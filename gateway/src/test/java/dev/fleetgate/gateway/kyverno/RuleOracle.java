package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Asks Kyverno's CLI what each of many validate rules says of each of many objects. */
final class RuleOracle {
  /** The result of one rule, which is named {@code r} and its position, for one object. */
  record Answer(int rule, Value object, String result, String message) {}

  private final Path folder;

  RuleOracle(Path folder) {
    this.folder = folder;
  }

  /** The objects must have distinct names. */
  List<Answer> ask(List<Value> bodies, List<Value> objects, Value... exceptions)
      throws IOException, InterruptedException {
    List<String> kinds =
        objects.stream().map(object -> object.at("kind").text()).distinct().toList();
    String rules =
        IntStream.range(0, bodies.size())
            .mapToObj(
                i ->
                    "{\"name\":\"r%d\",\"match\":{\"any\":[{\"resources\":{\"kinds\":%s}}]},\"validate\":%s}"
                        .formatted(
                            i, Json.text(ListValue.ofStrings(kinds)), Json.text(bodies.get(i))))
            .collect(Collectors.joining(","));
    Value policy =
        Json.parse(
            """
            {"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy",
             "metadata": {"name": "p",
               "annotations": {"pod-policies.kyverno.io/autogen-controllers": "none"}},
             "spec": {"background": false, "rules": [%s]}}"""
                .formatted(rules));
    List<String> command =
        new ArrayList<>(
            List.of(
                Binaries.find("kyverno").toString(),
                "apply",
                write("policy.yaml", List.of(policy)),
                "-r",
                write("objects.yaml", objects),
                "--policy-report",
                "--output-format",
                "json"));
    if (exceptions.length > 0) {
      command.addAll(List.of("-e", write("exceptions.yaml", List.of(exceptions))));
    }
    Map<String, Value> byName =
        objects.stream()
            .collect(
                Collectors.toMap(
                    object -> object.at("metadata").at("name").text(), object -> object));
    List<Answer> answers = new ArrayList<>();
    for (Value result : report(command).at("results").items()) {
      answers.add(
          new Answer(
              Integer.parseInt(result.at("rule").text().substring(1)),
              Objects.requireNonNull(
                  byName.get(result.at("resources").items().get(0).at("name").text())),
              result.at("result").text(),
              result.at("message").text()));
    }
    assertThat(answers.size()).isEqualTo(bodies.size() * objects.size());
    return answers;
  }

  private String write(String name, List<Value> documents) throws IOException {
    String text =
        documents.stream().map(Json::text).collect(Collectors.joining("\n---\n", "---\n", "\n"));
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private Value report(List<String> command) throws IOException, InterruptedException {
    Path output = folder.resolve("output.txt");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    String text = Files.readString(output);
    return Json.parse(
        text.lines()
            .filter(line -> line.startsWith("{\"kind\""))
            .findFirst()
            .orElseThrow(() -> new AssertionError(Texts.cut(text, 3000))));
  }
}
