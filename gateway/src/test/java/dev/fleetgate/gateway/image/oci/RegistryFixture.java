package dev.fleetgate.gateway.image.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.FactMetrics;
import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.AddressGuard;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The providers, a registry, and a DNS that knows only names under .test, all at 127.0.0.1. */
abstract class RegistryFixture {
  static Vertx vertx;

  final List<String> resolved = new CopyOnWriteArrayList<>();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final Map<String, Lookup<Value>> secrets = new ConcurrentHashMap<>();
  Workspace workspace;
  ProviderContext context;
  TestRegistry registry;

  @BeforeAll
  static void startVertx() {
    vertx = EventLoops.create();
  }

  @AfterAll
  static void stopVertx() {
    vertx.close();
  }

  @BeforeEach
  void open(@TempDir Path folder) {
    workspace = new Workspace(folder);
    registry = closing(new TestRegistry());
    context = closing(new ProviderContext(vertx, settings("{}"), FactMetrics.NONE));
    context.shared(AddressGuard.class, unused -> new AddressGuard(context, this::resolve));
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.add(resource);
    return resource;
  }

  private InetAddress[] resolve(String name) throws UnknownHostException {
    resolved.add(name);
    if (!name.endsWith(".test")) {
      throw new UnknownHostException(name);
    }
    return new InetAddress[] {InetAddress.getByAddress(new byte[] {127, 0, 0, 1})};
  }

  private ServerSettings settings(String section) {
    Problems problems = new Problems();
    String text = "version: 1\nclusters: [{name: a, snapshot: a.yaml, auth: none}]\nregistries: ";
    SourceFile file = new SourceFile("fleetgate.yaml", (text + section).getBytes(UTF_8));
    Config config = Config.read(workspace.config(), file, problems);
    assertThat(problems.errors()).isEmpty();
    return config.server();
  }

  /** Reloads the {@code registries} section. */
  void configure(String section, Object... arguments) {
    context.configure(settings(String.format(section, arguments)));
  }

  static String dockerConfig(String host, String user, String password) {
    String auth = TestRegistry.basic(user, password).substring("Basic ".length());
    return "{\"auths\": {\"" + host + "\": {\"auth\": \"" + auth + "\"}}}";
  }

  void putSecret(String cluster, String name, String dockerConfig) {
    String data = Base64.getEncoder().encodeToString(dockerConfig.getBytes(UTF_8));
    MapValue entries = MapValue.builder().put(".dockerconfigjson", data).build();
    putSecret(cluster, name, new Lookup.Found<>(MapValue.builder().put("data", entries).build()));
  }

  void putSecret(String cluster, String name, Lookup<Value> answer) {
    secrets.put(cluster + "/" + name, answer);
  }

  FactRouter clusterFacts(String cluster) {
    return FactRouter.EMPTY.with(
        FactKey.Named.class,
        (key, arrival) ->
            Future.succeededFuture(
                secrets.getOrDefault(cluster + "/" + key.name(), new Lookup.Absent<>())));
  }

  FactProvider<TagDigest> tags(String cluster) {
    return new TagDigestProviders().forCluster(cluster, clusterFacts(cluster), context);
  }

  FactProvider<ImageManifest> manifests(String cluster) {
    return new ImageManifestProviders().forCluster(cluster, clusterFacts(cluster), context);
  }

  /** A fleet's policy that names these hosts. */
  static RegistryAccess naming(String... hosts) {
    return new RegistryAccess(List.of(), Set.of(hosts), List.of(), false);
  }

  RegistryAccess access() {
    return naming(registry.host());
  }

  static ImageReference image(String name) {
    return ImageReference.parse(name).orElseThrow();
  }

  /** An image of the fixture's registry. */
  ImageReference own(String name) {
    return image(registry.host() + "/" + name);
  }

  Lookup<Value> digestOf(ImageReference image, RegistryAccess access) {
    return await(tags("a").fetch(new TagDigest(image, access, false), System.nanoTime()));
  }

  Lookup<Value> manifestOf(ImageReference image, RegistryAccess access) {
    return manifestIn("a", image, access);
  }

  Lookup<Value> manifestIn(String cluster, ImageReference image, RegistryAccess access) {
    return await(manifests(cluster).fetch(new ImageManifest(image, access), System.nanoTime()));
  }

  static <T> T await(Future<T> future) {
    return future.toCompletionStage().toCompletableFuture().orTimeout(30, TimeUnit.SECONDS).join();
  }

  static Value found(Lookup<Value> lookup) {
    assertThat(lookup).isInstanceOf(Lookup.Found.class);
    return ((Lookup.Found<Value>) lookup).value();
  }

  static String cause(Lookup<Value> lookup) {
    assertThat(lookup).isInstanceOf(Lookup.Unavailable.class);
    return ((Lookup.Unavailable<Value>) lookup).cause();
  }

  static List<String> lines(TestRegistry of) {
    return of.calls().stream().map(call -> call.method() + " " + call.path()).toList();
  }
}
