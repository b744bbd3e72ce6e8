package dev.fleetgate.gateway.image.sigstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.FactMetrics;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoots;
import dev.fleetgate.gateway.testing.TestClock;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.gateway.testing.sigstore.TestTufRepository;
import dev.fleetgate.policies.spi.signature.TrustSource;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrustedRootsTest {
  private static final String FIRST = new TestSigstore().trustedRoot();
  private static final String SECOND = new TestSigstore().trustedRoot();
  private static final Vertx VERTX = Vertx.vertx();

  @TempDir private Path folder;
  private final List<ProviderContext> contexts = new ArrayList<>();
  private final TestClock clock = new TestClock(Instant.now());
  private final Instant nextWeek = clock.instant().plus(Duration.ofDays(7));

  @AfterAll
  static void stop() {
    VERTX.close().await();
  }

  @AfterEach
  void stopWorkers() {
    contexts.forEach(ProviderContext::close);
  }

  private TrustedRoots roots(String sigstore) {
    ServerSettings settings = VerifyingFleet.settings(folder, sigstore);
    ProviderContext context = new ProviderContext(VERTX, settings, FactMetrics.NONE, true);
    contexts.add(context);
    return new TrustedRoots(context, clock);
  }

  private TrustedRoots tuf(String mirror, Path firstRoot) {
    return roots("{tuf: {mirror: '%s', root: '%s'}}".formatted(mirror, firstRoot));
  }

  private TrustedRoots onDisk(TestTufRepository repository) {
    return tuf(repository.firstRoot().getParent().toUri().toString(), repository.firstRoot());
  }

  private static String read(TrustedRoots roots) {
    return roots
        .get(TrustSource.CONFIGURED)
        .map(TrustedRoot::fingerprint)
        .otherwise(Throwable::getMessage)
        .await();
  }

  private static String fingerprint(String root) {
    return TrustedRoot.parse(root).fingerprint();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{trustedRoot: a.json, tuf: {root: b.json}}",
        "{tuf: {mirror: 'ftp://mirror'}}",
        "{tuf: {mirror: 'https://user:secret@mirror'}}",
        "{tuf: {mirror: tuf}}",
        "{mirror: x}"
      })
  void aMistakeInTheSettingsIsAnError(String sigstore) {
    assertThatThrownBy(() -> VerifyingFleet.settings(folder, sigstore))
        .isInstanceOf(NoSuchElementException.class);
  }

  @Test
  void aFileIsFollowedAndOutlivesABadEdit() throws IOException {
    Path file = folder.resolve("trusted_root.json");
    TrustedRoots roots = roots("{trustedRoot: trusted_root.json}");
    assertThat(read(roots)).contains("sigstore.trustedRoot", "no such file");
    for (String[] edit :
        new String[][] {{"\uFEFF" + FIRST, FIRST}, {"{", FIRST}, {SECOND, SECOND}}) {
      Files.writeString(file, edit[0]);
      clock.pass(Duration.ofSeconds(2));
      assertThat(roots.current(TrustSource.CONFIGURED)).isNull();
      assertThat(read(roots)).isEqualTo(fingerprint(edit[1]));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRepositoryIsFollowedThroughARotationOfItsKey(boolean consistent) throws IOException {
    TestTufRepository repository = new TestTufRepository(folder.resolve("tuf"), consistent);
    repository.publish(FIRST, nextWeek);
    TrustedRoots roots = onDisk(repository);
    assertThat(read(roots)).isEqualTo(fingerprint(FIRST));
    repository.rotateKey();
    repository.publish(SECOND, nextWeek);
    clock.pass(Duration.ofHours(1));
    await().until(() -> read(roots).equals(fingerprint(SECOND)));
  }

  @Test
  void aRepositoryThatIsFrozenCountsOnlyUntilItsMetadataExpires() throws IOException {
    TestTufRepository repository = new TestTufRepository(folder.resolve("tuf"), true);
    repository.publish(FIRST, nextWeek);
    TrustedRoots roots = onDisk(repository);
    assertThat(read(roots)).isEqualTo(fingerprint(FIRST));
    clock.pass(Duration.ofDays(8));
    assertThat(read(roots)).endsWith("its metadata has expired");
  }

  @Test
  void aRepositoryOfOtherKeysOrWithAChangedTargetGivesNoRoot() throws IOException {
    TestTufRepository repository = new TestTufRepository(folder.resolve("tuf"), false);
    repository.publish(FIRST, nextWeek);
    Path otherRoot = new TestTufRepository(folder.resolve("other"), false).firstRoot();
    assertThat(read(tuf(folder.resolve("tuf").toUri().toString(), otherRoot)))
        .contains("not been signed by enough keys");
    Files.writeString(
        folder.resolve("tuf/targets/trusted_root.json"), FIRST.replace("2020", "2010"));
    assertThat(read(onDisk(repository))).contains("hash");
  }

  /** The library's copy of the public root must parse and verify, and then is merely outdated. */
  @Test
  void aMirrorWithoutARootOfItsOwnStartsFromThePublicOne() {
    assertThat(read(roots("{tuf: {mirror: '" + folder.toUri() + "'}}")))
        .containsIgnoringCase("expired");
  }

  @Test
  void aRestartWithTheMirrorDownUsesTheStoredRoot() throws IOException {
    TestTufRepository repository = new TestTufRepository(folder.resolve("tuf"), true);
    repository.publish(FIRST, nextWeek);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          Path file = folder.resolve(exchange.getRequestURI().getPath().substring(1));
          exchange.sendResponseHeaders(Files.exists(file) ? 200 : 404, 0);
          if (Files.exists(file)) {
            Files.copy(file, exchange.getResponseBody());
          }
          exchange.close();
        });
    server.start();
    String mirror = "http://127.0.0.1:" + server.getAddress().getPort() + "/tuf";
    try {
      assertThat(read(tuf(mirror, repository.firstRoot()))).isEqualTo(fingerprint(FIRST));
    } finally {
      server.stop(0);
    }
    assertThat(read(tuf(mirror, repository.firstRoot()))).isEqualTo(fingerprint(FIRST));
    clock.pass(Duration.ofDays(8));
    assertThat(read(tuf(mirror, repository.firstRoot())))
        .startsWith("cannot read the trusted root from the TUF repository " + mirror);
  }
}
