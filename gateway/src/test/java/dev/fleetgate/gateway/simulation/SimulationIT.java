package dev.fleetgate.gateway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Overlays;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.simulation.ApiServerSimulation;
import dev.fleetgate.policies.simulation.ControllerRequest;
import dev.fleetgate.policies.simulation.Controllers;
import dev.fleetgate.policies.simulation.RejectedException;
import dev.fleetgate.registry.testbed.Binaries;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.ControllerManager;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares the objects that {@code review} judges with those that a real API server sends to
 * webhooks, for users and for kube-controller-manager. {@code -Dsimulation.seed} and {@code
 * -Dsimulation.rounds} give other and more objects.
 */
class SimulationIT {
  private static final long SEED = Long.getLong("simulation.seed", 1);
  private static final int ROUNDS = Integer.getInteger("simulation.rounds", 6);

  private static ControlPlane api;
  private static ControllerManager controllers;
  private static RecordingWebhook webhook;
  private static ApiFacts facts;
  private static ApiServerSimulation simulation;

  private final Differences differences = new Differences();
  private final Map<String, Value> reviewed = new HashMap<>();

  @BeforeAll
  static void start() throws Exception {
    api = ControlPlane.start(ControlPlane.WITH_SERVICE_ACCOUNTS);
    controllers = new ControllerManager(api);
    facts = new ApiFacts(api);
    simulation = new ApiServerSimulation(facts);
    read("cluster.yaml").forEach(object -> post(object, "").orFail());
    api.mergePatch("/api/v1/nodes/node", "{\"spec\": {\"taints\": null}}").orFail();
    for (String namespace : List.of("default", "plain", "limited", "bounded")) {
      String account = "/api/v1/namespaces/" + namespace + "/serviceaccounts/default";
      await().atMost(Jar.TIMEOUT).until(() -> api.get(account).succeeded());
    }
    await().atMost(Jar.TIMEOUT).until(() -> api.get("/apis/example.com/v1/widgets").succeeded());
    webhook = new RecordingWebhook(api);
  }

  @AfterAll
  static void stop() {
    Stream.of(controllers, api, webhook).filter(Objects::nonNull).forEach(SimulationIT::close);
  }

  private static void close(AutoCloseable started) {
    try {
      started.close();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void workloadsAndAllThatTheirControllersMakeAreTheSame(@TempDir Path folder) throws Exception {
    webhook.forget();
    Workloads workloads = new Workloads(new Random(SEED));
    List<MapValue> manifests = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (String kind : workloads.kinds()) {
        manifests.add(workloads.of(kind, kind.toLowerCase(Locale.ROOT) + round));
      }
    }
    review(manifests, new Workspace(folder));
    for (MapValue manifest : manifests) {
      post(manifest, "").orFail();
      if (manifest.at("kind").text().equals("CronJob")) {
        // It has missed a run, so it starts one at once.
        String lastYear = Instant.now().minus(Duration.ofDays(400)).toString();
        String status = "{\"status\": {\"lastScheduleTime\": \"%s\"}}".formatted(lastYear);
        api.mergePatch(path(manifest) + "/status", status).orFail();
      }
    }
    int pods = 0;
    for (MapValue manifest : manifests) {
      pods += follow(manifest, request -> isFor(request, manifest), "admin", null);
    }
    assertThat(differences.all()).isEmpty();
    assertThat(pods).isEqualTo(manifests.size());
    assertThat(reviewed).as("the objects that only review made").isEmpty();
  }

  /** Runs the command itself, with policies that mutate as the webhook does. */
  private void review(List<MapValue> manifests, Workspace workspace) {
    workspace.write("policies/mutation.yaml", RecordingWebhook.asPolicies());
    Path config =
        workspace.configure(
            "{name: real, auth: none, kubeconfig: " + api.admin().kubeconfig() + "}");
    Path input =
        workspace.write(
            "input.yaml",
            manifests.stream().map(Json::text).collect(Collectors.joining("\n---\n", "---\n", "")));
    Ran ran =
        Ran.command("review", config, "--cluster=real", "--print-objects", "-o", "json", input);
    for (Value review : Json.parse(ran.expect(0).out()).at("reviews").items()) {
      reviewed.put(identity(review.at("object")), review.at("object"));
    }
  }

  /** Tells objects apart without their generated names. */
  private static String identity(Value object) {
    return object.at("kind").text() + " " + Differences.masked(StoredObjects.name(object));
  }

  /** Compares an object and its dependents, and says how many of them are Pods. */
  private int follow(
      MapValue object, Predicate<AdmissionRequest> real, String user, @Nullable List<String> groups)
      throws Exception {
    await("a request for " + Json.text(object))
        .atMost(Jar.TIMEOUT)
        .pollDelay(Duration.ZERO)
        .until(() -> webhook.first(Phase.VALIDATE, real).isPresent());
    MapValue judged = comparePhases(object, real);
    AdmissionRequest request = webhook.first(Phase.VALIDATE, real).orElseThrow();
    Value printed = reviewed.remove(identity(request.object()));
    assertThat(printed).as(identity(request.object()) + " in review's output").isNotNull();
    differences.compare("review's output", printed, request.object());
    assertThat(request.username()).isEqualTo(user);
    if (groups != null) {
      assertThat(request.raw().at("userInfo").at("groups")).isEqualTo(ListValue.ofStrings(groups));
    }
    int pods = object.at("kind").text().equals("Pod") ? 1 : 0;
    for (ControllerRequest next : Controllers.requestsFor(judged, facts)) {
      Predicate<AdmissionRequest> made =
          each ->
              each.target().resource().resource().equals(next.plural())
                  && (next.plural().equals("persistentvolumeclaims")
                      ? identity(each.object()).equals(identity(next.object()))
                      : isFirstDependent(each.object(), request.object()));
      pods += follow(next.object(), made, next.user(), next.groups());
    }
    return pods;
  }

  private static boolean isFirstDependent(Value object, Value owner) {
    Value metadata = object.at("metadata");
    String index = metadata.at("labels").at("batch.kubernetes.io/job-completion-index").text();
    return (index.isEmpty() || index.equals("0"))
        && metadata.at("ownerReferences").items().stream()
            .anyMatch(reference -> reference.at("uid").text().equals(uid(owner)));
  }

  @Test
  void everyFieldOfEveryStableKindIsDecodedAndDefaultedAlike() throws Exception {
    ArbitraryObjects objects = new ArbitraryObjects(new Random(SEED));
    List<ArbitraryObjects.Filling> fillings =
        new ArrayList<>(List.of(ArbitraryObjects.Filling.values()));
    fillings.addAll(Collections.nCopies(ROUNDS / 2, ArbitraryObjects.Filling.RANDOM));
    List<ObjectType> types = objects.types().stream().filter(SimulationIT::isSent).toList();
    assertThat(types).hasSizeGreaterThan(45);
    for (ObjectType type : types) {
      for (ArbitraryObjects.Filling filling : fillings) {
        MapValue manifest = reachingWebhooks(objects.of(type, filling));
        webhook.forget();
        Response response = post(manifest, "?fieldManager=" + RecordingWebhook.DECODE_ONLY);
        Optional<AdmissionRequest> sent =
            webhook.first(Phase.MUTATE, each -> isFor(each, manifest));
        if (sent.isPresent()) {
          differences.compare(
              filling.name(), simulation.beforeMutation(manifest, null), sent.get().object());
        } else {
          differences.add(type.toString(), response.body());
        }
      }
    }
    assertThat(differences.all()).isEmpty();
  }

  private static boolean isSent(ObjectType type) {
    List<Value> verbs = facts.resource(type).at("verbs").items();
    return verbs.containsAll(List.of(new StringValue("create"), new StringValue("list")))
        && !type.group().equals("admissionregistration.k8s.io");
  }

  /** Names the object, and takes out of a Pod what the plugins would refuse. */
  private static MapValue reachingWebhooks(MapValue object) {
    boolean namespaced = facts.resource(ObjectType.of(object)).at("namespaced") == BoolValue.TRUE;
    MapValue named = StoredObjects.withMetadata(object, "name", new StringValue("arbitrary"));
    named =
        StoredObjects.withMetadata(named, "namespace", new StringValue(namespaced ? "plain" : ""));
    named = StoredObjects.withMetadata(named, "resourceVersion", NullValue.NULL);
    if (object.at("kind").text().equals("Pod") && object.at("spec") instanceof MapValue spec) {
      MapValue.Builder rest = MapValue.builder();
      spec.keys().stream()
          .filter(key -> !key.matches("serviceAccount.*|priority.*|preemption.*|runtimeClassName"))
          .forEach(key -> rest.put(key, spec.at(key)));
      return named.with("spec", rest.build());
    }
    return named;
  }

  @Test
  void otherKindsAreCreatedAlike() throws Exception {
    for (MapValue manifest : read("objects.yaml")) {
      webhook.forget();
      Value created = Json.parse(post(manifest, "?dryRun=All").orFail().body());
      if (isSent(ObjectType.of(manifest))) {
        comparePhases(manifest, request -> isFor(request, manifest));
      } else {
        differences.compare("the stored object", simulation.stored(manifest), created);
      }
    }
    assertThat(differences.all()).isEmpty();
  }

  @Test
  void thePluginsRefuseTheSameObjectsInTheSameWords() {
    for (MapValue manifest : read("refused.yaml")) {
      String refusal = Json.parse(post(manifest, "?dryRun=All").body()).at("message").text();
      assertThatThrownBy(
              () -> {
                MapValue sent = simulation.beforeMutation(manifest, null);
                simulation.beforeValidation(sent, sent, null);
              },
              refusal)
          .isInstanceOf(RejectedException.class)
          .hasMessage(refusal);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void kubectlApplyUpdatesAlike(boolean serverSide, @TempDir Path folder) throws Exception {
    List<MapValue> manifests = new ArrayList<>();
    for (String version : List.of("before", "after")) {
      manifests.clear();
      for (MapValue update : read("updates.yaml")) {
        if (serverSide && update.at("clientSideOnly") == BoolValue.TRUE) {
          continue;
        }
        MapValue manifest = (MapValue) Overlays.merge(update.at("both"), update.at(version));
        Value name = new StringValue(StoredObjects.name(manifest) + "-" + serverSide);
        manifests.add(StoredObjects.withMetadata(manifest, "name", name));
      }
      webhook.forget();
      apply(manifests, serverSide, folder);
    }
    for (MapValue manifest : manifests) {
      comparePhases(manifest, request -> isFor(request, manifest));
    }
    assertThat(differences.all()).isEmpty();
  }

  private static void apply(List<MapValue> manifests, boolean serverSide, Path folder)
      throws Exception {
    Path file = folder.resolve("manifests.json");
    Path log = folder.resolve("kubectl.log");
    Files.write(file, manifests.stream().map(Json::text).toList());
    Process kubectl =
        new ProcessBuilder(
                Binaries.find("kubectl").toString(),
                "--kubeconfig=" + api.admin().kubeconfig(),
                "--cache-dir=" + folder.resolve("cache"),
                "apply",
                "--server-side=" + serverSide,
                "--validate=false",
                "--filename=" + file)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(kubectl.waitFor(Jar.TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(kubectl.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      kubectl.destroyForcibly();
    }
  }

  /** Gives the object as it is validated. */
  private MapValue comparePhases(MapValue manifest, Predicate<AdmissionRequest> real)
      throws RejectedException, PatchException {
    String name = StoredObjects.name(manifest);
    AdmissionRequest mutation = webhook.first(Phase.MUTATE, real).orElseThrow();
    AdmissionRequest validation = webhook.first(Phase.VALIDATE, real).orElseThrow();
    MapValue sent = simulation.beforeMutation(manifest, old(mutation));
    differences.compare("the mutation of " + name, sent, mutation.object());
    // A controller may have written to the old object between two attempts at an update.
    sent = simulation.beforeMutation(manifest, old(validation));
    MapValue judged =
        simulation.beforeValidation(sent, RecordingWebhook.mutate(sent), old(validation));
    differences.compare("the validation of " + name, judged, validation.object());
    return judged;
  }

  private static @Nullable MapValue old(AdmissionRequest request) {
    return request.oldObject() instanceof MapValue old ? old : null;
  }

  private static boolean isFor(AdmissionRequest request, MapValue manifest) {
    String name = StoredObjects.name(manifest);
    return ObjectType.of(request.object()).equals(ObjectType.of(manifest))
        && (name.isEmpty() ? request.dryRun() : request.name().equals(name));
  }

  private static String uid(Value object) {
    return object.at("metadata").at("uid").text();
  }

  private static String path(MapValue object) {
    return collection(object) + "/" + StoredObjects.name(object);
  }

  private static String collection(MapValue object) {
    return facts.collection(ObjectType.of(object), StoredObjects.namespace(object));
  }

  private static Response post(MapValue object, String query) {
    return api.send("POST", collection(object) + query, "application/json", Json.text(object));
  }

  static List<MapValue> read(String name) {
    try (InputStream file = SimulationIT.class.getResourceAsStream("/simulation/" + name)) {
      Problems problems = new Problems();
      List<Field> documents = Documents.read(new SourceFile(name, file.readAllBytes()), problems);
      assertThat(problems.all()).isEmpty();
      assertThat(documents).isNotEmpty();
      return documents.stream().map(document -> (MapValue) document.value()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
