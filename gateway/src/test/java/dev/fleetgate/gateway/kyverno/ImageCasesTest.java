package dev.fleetgate.gateway.kyverno;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import dev.fleetgate.gateway.image.StatedImages;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.Outcome;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.image.ImageKey;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Takes the cases in {@code kyverno-images} through mutation and validation, with stated images.
 * The repository {@code r.io/down} is unavailable.
 */
class ImageCasesTest {
  private static final Path FOLDER = Path.of("src/test/resources/kyverno-images");

  /** Any user can write what Kyverno takes for proof. */
  private static final String FORGED =
      """
      {"kyverno.io/verify-images": "{\\"r.io/app:unsigned\\":\\"pass\\"}",
       "kyverno.io/image-verification-outcomes": "{\\"p\\":{\\"status\\":\\"pass\\"}}"}""";

  private final Value registry;

  ImageCasesTest() throws IOException {
    Value written = document(Files.readString(FOLDER.resolve("images.yaml")));
    registry = expand(written, written);
  }

  @TestFactory
  Stream<DynamicTest> cases() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (String name : List.of("verify-images.yaml", "image-validating-policy.yaml")) {
      MapValue file = (MapValue) expand(document(Files.readString(FOLDER.resolve(name))), registry);
      assertThat(file.at("cases").items()).isNotEmpty();
      for (Value own : file.at("cases").items()) {
        MapValue row = MapValue.builder().putAll(file).putAll((MapValue) own).build();
        tests.add(DynamicTest.dynamicTest(name + ": " + row.at("name").text(), () -> check(row)));
      }
    }
    return tests.stream();
  }

  private static Value document(String text) {
    Problems problems = new Problems();
    List<Manifest> read = Manifest.readAll(new SourceFile("cases", text.getBytes(UTF_8)), problems);
    assertThat(problems.all()).isEmpty();
    return read.get(0).root().value();
  }

  private static Value expand(Value value, Value registry) {
    String text = Json.text(value).replaceAll("sha256:(\\d)(?!\\d)", "sha256:" + "$1".repeat(64));
    for (String key : List.of("KEY_A", "KEY_B")) {
      String pem = registry.at("keys").at(key).text().replace("\n", "\\n");
      text = text.replaceAll(key + "(?!\":)", Matcher.quoteReplacement(pem));
    }
    return Json.parse(text);
  }

  private void check(MapValue row) throws InvalidReviewException {
    Admission admission = new Admission(engineOf(row));
    Value object = objectOf(row, row.at("images"), row.at("ephemeral"));
    Decision decision = admission.decide(Phase.MUTATE, requestOf(row, object));
    if (decision.verdict() == Decision.Verdict.ALLOWED) {
      object = decision.change() == null ? object : decision.change().object();
      object = row.at("later").isNull() ? object : objectOf(row, row.at("later"), NullValue.NULL);
      decision = admission.decide(Phase.VALIDATE, requestOf(row, object));
    }
    String message = decision.message().replaceAll("\\s+", " ");
    if (!row.at("denied").isNull()) {
      assertThat(decision.verdict()).as(message).isEqualTo(Decision.Verdict.DENIED);
      assertThat(message).contains(row.at("denied").text());
    } else if (!row.at("unavailable").isNull()) {
      assertThat(decision.verdict()).as(message).isEqualTo(Decision.Verdict.UNAVAILABLE);
    } else {
      assertThat(decision.verdict()).as(message).isEqualTo(Decision.Verdict.ALLOWED);
      Value sent = objectOf(row, row.at("images"), row.at("ephemeral"));
      assertThat(imagesIn(object))
          .isEqualTo(row.at("stored").isNull() ? imagesIn(sent) : row.at("stored").items());
      String recorded = String.join("\n", admission.objections);
      assertThat(recorded).contains(row.at("recorded").text());
      assertThat(row.at("recorded").isNull() ? recorded : "").isEmpty();
    }
    if (row.at("rounds") instanceof IntValue rounds) {
      assertThat(admission.rounds).as("rounds of lookups").isEqualTo(rounds.value());
    }
  }

  private static Engine engineOf(MapValue row) {
    String kind = row.at("policyKind").text();
    Value spec = row.at("spec");
    if (kind.isEmpty()) {
      Value rule =
          row.at("rule").isNull()
              ? json(
                  "{'name': 'r', 'match': {'resources': {'kinds': ['Pod']}}, 'verifyImages': [%s]}",
                  row.at("item"))
              : row.at("rule");
      spec =
          ((MapValue) (spec.isNull() ? json("{'rules': [%s]}", rule) : spec))
              .with("validationFailureAction", new StringValue("Enforce"));
    }
    List<Value> manifests = new ArrayList<>(row.at("also").items());
    manifests.add(
        json(
            "{'apiVersion': %s, 'kind': %s, 'spec': %s,"
                + " 'metadata': {'name': 'p', 'namespace': 'shop', 'annotations': %s}}",
            new StringValue(kind.isEmpty() ? "kyverno.io/v1" : "policies.kyverno.io/v1"),
            new StringValue(kind.isEmpty() ? "ClusterPolicy" : kind),
            spec,
            row.at("annotations")));
    String text =
        manifests.stream().map(Json::text).collect(Collectors.joining("\n---\n", "---\n", ""));
    Problems problems = new Problems();
    PolicySet set =
        PolicySet.compile(
            Location.of("set"),
            List.of(new SourceFile("set.yaml", text.getBytes(UTF_8))),
            problems);
    // A test's set has none of Kyverno's default filters, which leave ReplicaSets out.
    LinkContext.Purpose purpose =
        kindOf(row).equals("ReplicaSet") ? LinkContext.Purpose.TEST : LinkContext.Purpose.ADMISSION;
    PolicySetScope scope =
        new PolicySetScope(
            "", Mode.ENFORCE, List.of(), Set.of(), Set.of(), !row.at("noNewViolations").isNull());
    Linker linker = new Linker(purpose, problems);
    PolicyIndex index = linker.link(List.of(new Linker.ScopedSet(set, scope)));
    linker.warnOfUnused(Instant.now());
    assertThat(problems.all()).isEmpty();
    return new Engine("one", MapValue.EMPTY, index, false, !row.at("observe").isNull());
  }

  private static Value json(String template, Value... values) {
    return Json.parse(
        template.replace('\'', '"').formatted(Stream.of(values).map(Json::text).toArray()));
  }

  private static String kindOf(MapValue row) {
    return row.at("kind").isNull() ? "Pod" : row.at("kind").text();
  }

  private static ObjectType typeOf(MapValue row) {
    String apiVersion =
        switch (kindOf(row)) {
          case "Pod" -> "v1";
          case "CronJob" -> "batch/v1";
          case "Task" -> "example.com/v1";
          default -> "apps/v1";
        };
    return new ObjectType(apiVersion, kindOf(row));
  }

  private static Value objectOf(MapValue row, Value images, Value ephemeral) {
    Value pod =
        json(
            "{'containers': %s, 'initContainers': %s, 'ephemeralContainers': %s}",
            containers("c", images), containers("i", row.at("init")), containers("e", ephemeral));
    if (row.at("beside") instanceof MapValue beside) {
      pod = MapValue.builder().putAll((MapValue) pod).putAll(beside).build();
    }
    Value spec =
        switch (kindOf(row)) {
          case "Pod", "Task" -> pod;
          case "CronJob" -> json("{'jobTemplate': {'spec': {'template': {'spec': %s}}}}", pod);
          default -> json("{'template': {'spec': %s}}", pod);
        };
    return json(
        "{'apiVersion': %s, 'kind': %s, 'spec': %s, 'metadata': {'name': 'web', 'namespace': 'shop',"
            + " 'labels': %s, 'annotations': %s, 'ownerReferences': [{'controller': true}]}}",
        new StringValue(typeOf(row).apiVersion()),
        new StringValue(kindOf(row)),
        spec,
        row.at("labels").isNull() ? MapValue.EMPTY : row.at("labels"),
        Json.parse(FORGED));
  }

  private static Value containers(String prefix, Value images) {
    List<Value> containers = new ArrayList<>();
    for (Value image : images.items()) {
      containers.add(
          MapValue.builder().put("name", prefix + containers.size()).put("image", image).build());
    }
    return ListValue.copyOf(containers);
  }

  private static List<Value> imagesIn(Value value) {
    if (value instanceof MapValue map) {
      return map.at("image").isNull()
          ? map.keys().stream().flatMap(key -> imagesIn(map.at(key)).stream()).toList()
          : List.of(map.at("image"));
    }
    return value.items().stream().flatMap(item -> imagesIn(item).stream()).toList();
  }

  private static AdmissionRequest requestOf(MapValue row, Value object) {
    boolean update = !row.at("old").isNull();
    ObjectType type = typeOf(row);
    ApiResource resource = ApiResource.of(type.apiVersion(), Ascii.toLowerCase(type.kind()) + "s");
    Target target =
        new Target(
            update ? Operation.UPDATE : Operation.CREATE,
            type,
            resource,
            resource,
            row.at("ephemeral").isNull() ? "" : "ephemeralcontainers");
    Value old =
        update
            ? objectOf(row.with("labels", MapValue.EMPTY), row.at("old"), NullValue.NULL)
            : NullValue.NULL;
    MapValue raw =
        MapValue.builder()
            .put("namespace", "shop")
            .put("operation", target.operation().name())
            .build();
    return new AdmissionRequest("1", target, "shop", "web", object, old, raw);
  }

  /** Drives the engine, with a cache that both phases share. */
  private final class Admission {
    final List<String> objections = new ArrayList<>();
    long rounds;
    private final Engine engine;
    private final Map<FactKey, Fact> known = new HashMap<>();

    Admission(Engine engine) {
      this.engine = engine;
    }

    Decision decide(Phase phase, AdmissionRequest request) {
      Facts facts =
          (key, steps) ->
              plain(key) instanceof FactKey.Named named ? object(named) : known.get(key);
      while (true) {
        Outcome outcome =
            engine.attempt(
                new EvaluationInput(phase, request, facts, Instant.now()),
                Steps.unlimited(),
                Steps.unlimited());
        if (outcome instanceof Decision decision) {
          decision.results().stream()
              .filter(result -> !(result instanceof PolicyResult.Changed))
              .forEach(result -> objections.add(result.message()));
          return decision;
        }
        assertThat(++rounds).isLessThan(10);
        ((Outcome.Needs) outcome)
            .keys()
            .forEach(key -> known.put(key, image((ImageKey) plain(key))));
      }
    }
  }

  private static FactKey plain(FactKey key) {
    return key instanceof FactKey.Computed computed ? computed.plain() : key;
  }

  private Fact object(FactKey.Named key) {
    return new Fact.Found(
        key.type().equals(ObjectType.NAMESPACE)
            ? json("{'metadata': {'name': 'shop'}}")
            : registry.at("objects").items().get(0));
  }

  private Fact image(ImageKey key) {
    List<MapValue> stated =
        registry.at("images").items().stream()
            .map(
                spec ->
                    (MapValue)
                        json(
                            "{'apiVersion': 'fleetgate.dev/v1alpha1', 'kind': 'ImageFacts', 'spec': %s}",
                            spec))
            .toList();
    Lookup<Value> answer;
    if (registry.at("absent").items().contains(new StringValue(key.image().toString()))) {
      return Fact.ABSENT;
    } else if (key instanceof ImageVerification verification) {
      boolean down = verification.location().repository().equals("down");
      answer = StatedImages.verification(verification, down ? List.of() : stated);
    } else if (key instanceof TagDigest tag) {
      answer = StatedImages.digest(tag, stated);
    } else {
      answer = StatedImages.manifest((ImageManifest) key, stated);
    }
    return answer instanceof Lookup.Found<Value> found
        ? new Fact.Found(found.value())
        : new Fact.Unavailable("the registry is down");
  }
}
