package dev.fleetgate.policies.dialect.kyverno.mutation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class PatchCasesTest {
  @TestFactory
  List<DynamicTest> cases() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    Problems problems = new Problems();
    for (SourceFile file : Yaml.resources("kyverno-patches")) {
      Field document = Documents.read(file, problems).get(0);
      for (Field row : document.get("cases").nonEmptyList()) {
        MapValue whole =
            MapValue.builder()
                .putAll((MapValue) document.value())
                .putAll((MapValue) row.value())
                .build();
        tests.add(
            DynamicTest.dynamicTest(
                row.location() + " " + whole.at("name").text(), () -> check(whole)));
      }
    }
    assertThat(problems.all()).isEmpty();
    return tests;
  }

  private static void check(MapValue row) throws PatchException {
    if (row.at("error").isNull()) {
      assertThat(patched(row).at("spec")).isEqualTo(row.at("expect"));
    } else {
      assertThatThrownBy(() -> patched(row))
          .isInstanceOf(PatchException.class)
          .hasMessageContaining(row.at("error").text());
    }
  }

  private static MapValue patched(MapValue row) throws PatchException {
    Steps steps = Steps.unlimited();
    KyvernoPatch patch =
        row.at("patch") instanceof StringValue text
            ? Json6902Patch.compile(text.value(), steps)
            : StrategicMergePatch.compile(MapValue.EMPTY.with("spec", row.at("patch")), steps);
    MapValue.Builder object = MapValue.builder();
    List.of("apiVersion", "kind", "spec").forEach(key -> object.put(key, row.at(key)));
    return patch.applyTo(object.build(), steps);
  }
}
