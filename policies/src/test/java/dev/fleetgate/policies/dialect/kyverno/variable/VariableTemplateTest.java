package dev.fleetgate.policies.dialect.kyverno.variable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class VariableTemplateTest {
  private static final String NOTE = "request.object.metadata.annotations.note";

  private final List<String> factsRead = new ArrayList<>();

  /** The scope of a request for a Pod with this annotation, and with entries cm, copy and plain. */
  private RuleVariables scope(String operation, String note) {
    MapValue pod =
        (MapValue)
            Json.parse(
                """
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "annotations": {"note": %s}},
         "spec": {"priority": 3, "containers": [{"name": "app", "image": "team/app"}]}}"""
                    .formatted(Json.text(new StringValue(note))));
    AdmissionRequest stored = AdmissionRequest.ofStored(pod, ApiResource.of("v1", "pods"));
    MapValue raw =
        stored
            .raw()
            .with("operation", new StringValue(operation))
            .with("userInfo", Json.parse("{\"username\": \"system:serviceaccount:ci:robot\"}"));
    boolean delete = operation.equals("DELETE");
    AdmissionRequest request =
        new AdmissionRequest(
            "uid",
            stored.target(),
            "",
            "web",
            delete ? NullValue.NULL : pod,
            delete ? pod : NullValue.NULL,
            raw);
    return RuleVariables.of(new RequestOnly(request), new Roles(), ImageDefaults.STANDARD)
        .withEntries(
            List.of(
                new ClusterData(),
                VariableEntry.compile("copy", null, "cm.hidden", null),
                VariableEntry.compile("plain", new StringValue("p"), "", null)));
  }

  private String substitute(String template, String note) {
    return Json.text(VariableTemplate.compile(template).substitute(scope("CREATE", note)));
  }

  private String substituteTree(String json) {
    return Json.text(VariableTemplate.compile(Json.parse(json)).substitute(scope("CREATE", "")));
  }

  private void assertLimit(String template, String note, String message) {
    assertThatThrownBy(() -> substitute(template, note))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            VariableException.class, failure -> assertThat(failure.isLimit()).isTrue());
  }

  @Test
  void oneVariableKeepsItsTypeAndInTextBecomesJson() {
    assertThat(substitute("{{ request.object.spec.priority }}", "")).isEqualTo("3");
    assertThat(substitute("a {{ [request.name] }}{{plain}} \\{{ b }}", ""))
        .isEqualTo("\"a [\\\"web\\\"]p {{ b }}\"");
    assertThat(substitute("{{serviceAccountNamespace}}/{{serviceAccountName}}", ""))
        .isEqualTo("\"ci/robot\"");
    assertThat(substitute("{{ images.containers.app.[reference, name, jsonPointer] }}", ""))
        .isEqualTo("[\"docker.io/team/app:latest\",\"app\",\"/spec/containers/0/image\"]");
    assertThat(factsRead).isEmpty();
  }

  @Test
  void substitutesKeysReferencesAndTheCurrentPlace() {
    assertThat(
            substituteTree(
                "{\"{{plain}}\": 1, \"=(a)\": [\"x\", 2], \"b\": \"$(./../a/0) $(<=/a/1) \\\\$(c)\"}"))
        .isEqualTo("{\"p\":1,\"=(a)\":[\"x\",2],\"b\":\"x <=2 $(c)\"}");
    assertThat(substituteTree("{\"a\": {\"b\": {\"spec\": {\"priority\": \"{{@}}\"}}}}"))
        .contains("\"priority\":3");
    assertThatThrownBy(() -> substituteTree("{\"{{ `1` }}\": 1}"))
        .hasMessageContaining("expected string");
    assertThatThrownBy(() -> substituteTree("[\"$(NONE)\"]"))
        .hasMessageContaining("failed to resolve $(NONE)");
  }

  @Test
  void leavesConstantSubtreesAlone() {
    Value document = Json.parse("{\"a\": {\"b\": [1]}, \"c\": \"{{plain}}\"}");
    assertThat(VariableTemplate.compile(document).substitute(scope("CREATE", "")).at("a"))
        .isSameAs(document.at("a"));
    assertThat(VariableTemplate.compile(document.at("a")).constant()).isSameAs(document.at("a"));
  }

  @Test
  void onDeleteOnlyATemplateReadsTheOldObject() {
    RuleVariables scope = scope("DELETE", "");
    assertThat(VariableTemplate.compile("{{request.object.kind}}").substitute(scope).text())
        .isEqualTo("Pod");
    assertThat(VariableQuery.compile("request.object.kind").evaluate(scope).isNull()).isTrue();
  }

  @Test
  void elementsNest() {
    RuleVariables inner =
        scope("CREATE", "").withElement(IntValue.of(7), 1, 0).withElement(IntValue.of(8), 2, 1);
    assertThat(
            Json.text(
                VariableQuery.compile("[element0, elementIndex0, element, elementIndex]")
                    .evaluate(inner)))
        .isEqualTo("[7,1,8,2]");
  }

  @Test
  void anEntryIsLoadedOnceAndOnlyWhenNamed() {
    assertThat(substitute("{{ request.cm || plain }}", "")).isEqualTo("\"p\"");
    assertThat(factsRead).isEmpty();
    assertThat(substitute("{{ copy }} {{ cm.web }} {{ request.clusterRoles[0] }}", ""))
        .isEqualTo("\"h w admin\"");
    assertThat(factsRead).containsExactly("cm", "roles");
  }

  @Test
  void aDefaultCoversNullAndErrorsButNoLimit() {
    Value fallback = new StringValue("d");
    for (String query : List.of("request.none", "request.oldObject", "abs('a')")) {
      assertThat(VariableEntry.compile("v", null, query, fallback).load(scope("CREATE", "")))
          .isEqualTo(fallback);
    }
    assertThat(VariableEntry.compile("v", null, "`false`", fallback).load(scope("CREATE", "")))
        .isEqualTo(BoolValue.FALSE);
    assertThatThrownBy(
            () ->
                VariableEntry.compile("v", null, "add('1e9999', '1')", fallback)
                    .load(scope("CREATE", "")))
        .hasMessageContaining("digits");
  }

  @Test
  void textFromTheObjectIsScannedAgainUnlessTheVariableIsShallow() {
    String note = "{{ request.name }}-{{ plain }}";
    assertThat(substitute("a {{" + NOTE + "}}", note)).isEqualTo("\"a web-p\"");
    assertThat(substitute("{{ request.object.metadata.annotations }}", note))
        .isEqualTo("{\"note\":\"web-p\"}");
    assertThat(substitute("a {{- " + NOTE + "}}", note)).isEqualTo("\"a " + note + "\"");
    assertThat(substitute("{{" + NOTE + "}}", note)).isEqualTo("\"" + note + "\"");
  }

  @Test
  void textFromTheObjectReadsNoFact() {
    for (String note : List.of("{{ cm.hidden }}", "{{ copy }}", "{{ request.roles }}")) {
      assertLimit("a {{" + NOTE + "}}", note, "may not read");
      assertLimit("{{ request.object.metadata }}", note, "may not read");
    }
    assertLimit("{{ request.\"{{" + NOTE + "}}\" }}", "x\" || cm.\"hidden", "may not read");
    assertThatThrownBy(
            () ->
                VariableQuery.compileTemplate("request.{{" + NOTE + "}}")
                    .evaluate(scope("CREATE", "x || cm")))
        .hasMessageContaining("may not read");
    assertThat(substitute("a {{" + NOTE + "}}", "{{ 'cm' && keys(request) }}"))
        .doesNotContain("oles");
    assertThat(factsRead).isEmpty();
    assertLimit("{{ cm.web }} {{" + NOTE + "}}", "{{ cm.hidden }}", "may not read");
  }

  @Test
  void aNestedVariableReadsTheFactThatThePolicyNames() {
    assertThat(substitute("{{ cm.\"{{ request.name }}\" }}", "")).isEqualTo("\"w\"");
    assertThat(
            VariableQuery.compileTemplate("cm.{{request.name}}")
                .evaluate(scope("CREATE", ""))
                .text())
        .isEqualTo("w");
  }

  @Test
  void textFromTheObjectCannotLoopOrFillTheMemory() {
    String again = "{{" + NOTE + "}}";
    assertLimit("a " + again, "x " + again, "still give variables");
    assertLimit("{{ request.object }}", "{{ request.object }}", "still give variables");
    assertLimit("a " + again, ("x".repeat(5000) + again).repeat(20), "MiB");
    assertLimit(
        "{{ request.object }}",
        "{{ '" + "x".repeat(9000) + "'" + " | [@, @]".repeat(50) + " }}",
        "MiB");
  }

  @Test
  void tellsWhatItReadsThroughNestedVariablesAndEntries() {
    VariableTemplate nested =
        VariableTemplate.compile("{{ request.object.spec.l[{{elementIndex}}].\"{{ who }}\" }}");
    assertThat(nested.syntaxErrors()).isEmpty();
    assertThat(nested.reads().mayRead("request", "object", "spec")).isTrue();
    assertThat(nested.reads().mayRead("request", "object", "data")).isFalse();
    assertThat(nested.reads().user()).isFalse();
    assertThat(
            nested
                .reads()
                .through(
                    List.of(VariableEntry.compile("who", null, "request.userInfo.username", null)))
                .user())
        .isTrue();
    assertThat(VariableTemplate.compile("{{ a b }}").syntaxErrors()).hasSize(1);
    assertThat(VariableTemplate.compile("{{ is_external_url('{{ a }}') }}").refusals()).hasSize(1);
  }

  /** {@code -Djmespath.seed} and {@code -Djmespath.mutants} widen the search. */
  @Test
  void generatedTemplatesEndCleanlyAndNoNoteReadsAFact() {
    Random random = new Random(Long.getLong("jmespath.seed", 1));
    List<String> pieces =
        List.of(
            "{{",
            "}}",
            "{{-",
            "{",
            "}",
            "\\",
            "$(",
            ")",
            "/",
            "..",
            " ",
            "'",
            "\"",
            "@",
            "plain",
            "{{plain}}",
            "request.object",
            NOTE,
            "{{" + NOTE + "}}",
            "{{request.object}}");
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(8), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    int substituted = 0;
    int runs = Integer.getInteger("jmespath.mutants", 5000) / 5;
    for (int i = 0; i < runs; i++) {
      try {
        substitute(
            text.get(),
            (random.nextBoolean() ? "" : text.get())
                + List.of("cm", "{{cm}}", "cm}}", "{{copy").get(random.nextInt(4)));
        substituted++;
      } catch (VariableException refused) {
        assertThat(refused.getMessage()).isNotEmpty();
      }
    }
    assertThat(substituted).isGreaterThan(runs / 4);
    assertThat(factsRead).isEmpty();
  }

  private final class ClusterData implements ContextEntry {
    @Override
    public String name() {
      return "cm";
    }

    @Override
    public Value load(RuleVariables variables) {
      factsRead.add("cm");
      return Json.parse("{\"web\": \"w\", \"hidden\": \"h\"}");
    }

    @Override
    public VariableReads reads() {
      return VariableReads.NONE;
    }

    @Override
    public boolean readsCluster() {
      return true;
    }
  }

  private final class Roles implements RequestRoles {
    @Override
    public List<String> roles(Evaluation evaluation) {
      factsRead.add("roles");
      return List.of();
    }

    @Override
    public List<String> clusterRoles(Evaluation evaluation) {
      return List.of("admin");
    }
  }

  private record RequestOnly(AdmissionRequest request) implements Evaluation {
    @Override
    public <T> void forEach(List<T> items, Consumer<T> action) {
      items.forEach(action);
    }

    @Override
    public Steps steps() {
      return Steps.unlimited();
    }

    @Override
    public Tracer tracer() {
      return Tracer.NONE;
    }

    @Override
    public <T> T shared(Class<T> type, Function<AdmissionRequest, T> derive) {
      return derive.apply(request);
    }

    @Override
    public Value read(FactKey key) {
      throw new AssertionError(key.describe());
    }

    @Override
    public Instant now() {
      return Instant.EPOCH;
    }
  }
}
