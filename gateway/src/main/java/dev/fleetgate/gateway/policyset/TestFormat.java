package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A format of policy tests: how its files are known, and where they name other files. */
public enum TestFormat {
  GATOR(
      "test.gatekeeper.sh",
      List.of("tests.template", "tests.constraint", "tests.expansion"),
      List.of("tests.cases.object", "tests.cases.inventory")),
  KYVERNO(
      "cli.kyverno.io",
      List.of("policies", "exceptions"),
      List.of(
          "resources",
          "targetResources",
          "jsonPayload",
          "variables",
          "userinfo",
          "context",
          "paramResources",
          "clusterResources",
          "results.patchedResources",
          "results.generatedResource",
          "results.cloneSourceResource"));

  private static final Set<String> KYVERNO_FILES = Set.of("kyverno-test.yaml", "kyverno-test.yml");

  private final String group;
  private final ImmutableList<String> policyKeys;
  private final ImmutableList<String> fixtureKeys;

  TestFormat(String group, List<String> policyKeys, List<String> fixtureKeys) {
    this.group = group;
    this.policyKeys = ImmutableList.copyOf(policyKeys);
    this.fixtureKeys = ImmutableList.copyOf(fixtureKeys);
  }

  /** A file that shows no sign of the format is not parsed. */
  public List<Manifest> testsIn(SourceFile file, Problems problems) {
    boolean byName =
        this == KYVERNO
            && KYVERNO_FILES.contains(String.valueOf(Path.of(file.name()).getFileName()));
    if (!byName && !requireNonNullElse(Documents.text(file, new Problems()), "").contains(group)) {
      return List.of();
    }
    // Kyverno's older tests state no type.
    return Manifest.readAll(file, problems).stream()
        .filter(each -> isTest(each) || (byName && each.type().kind().isEmpty()))
        .toList();
  }

  private boolean isTest(Manifest manifest) {
    return owns(manifest) && (this == GATOR || manifest.type().kind().equals("Test"));
  }

  /** True for a test, and for a document such as its values. */
  boolean owns(Manifest manifest) {
    return manifest.type().group().equals(group);
  }

  /** The paths of what it tests, as they are written. */
  Stream<String> policiesOf(Manifest test) {
    return pathsAt(policyKeys, test);
  }

  Stream<String> fixturesOf(Manifest test) {
    return pathsAt(fixtureKeys, test);
  }

  private static Stream<String> pathsAt(List<String> keys, Manifest test) {
    return keys.stream()
        .flatMap(key -> valuesAt(test.root().value(), List.of(key.split("\\."))))
        .map(Value::text)
        .filter(path -> !path.isEmpty());
  }

  private static Stream<Value> valuesAt(Value value, List<String> keys) {
    if (value instanceof ListValue list) {
      return list.items().stream().flatMap(item -> valuesAt(item, keys));
    }
    return keys.isEmpty()
        ? Stream.of(value)
        : valuesAt(value.at(keys.get(0)), keys.subList(1, keys.size()));
  }
}
