package dev.fleetgate.gateway.security.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.gateway.config.HistorySettings;
import dev.fleetgate.gateway.config.ProviderSettings;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.config.ServerSettings.Tls;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.TestClock;
import dev.fleetgate.gateway.testing.Workspace;
import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.net.ssl.X509KeyManager;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateRotatorTest {
  @TempDir private Path folder;
  private Workspace files;
  private final TestClock clock = new TestClock(Instant.now().plusSeconds(30));
  private Metrics metrics;
  private CertificateRotator rotator;
  private KeyCertOptions onPort;

  @BeforeEach
  void makeWorkspace() {
    files = new Workspace(folder);
  }

  private ServerSettings settings(Tls tls) {
    ServerSettings.Listener listener = new ServerSettings.Listener("gate.example.com", 0);
    return new ServerSettings(
        folder.resolve("kept"),
        new ServerSettings.Admission(
            listener, null, tls, ServerSettings.Home.NONE, Duration.ZERO, Duration.ZERO),
        new ServerSettings.Admin(listener, null),
        null,
        List.of(),
        HistorySettings.DEFAULT,
        ProviderSettings.DEFAULT);
  }

  private X509Certificate start(Tls tls) throws Exception {
    rotator = new CertificateRotator(settings(tls), clock, clock);
    metrics = new Metrics();
    rotator.bind(metrics);
    onPort = rotator.current();
    return served();
  }

  /** Polls twice, since a change has to stand still. */
  private X509Certificate served() throws Exception {
    rotator.poll(certificate -> onPort = certificate);
    rotator.poll(certificate -> onPort = certificate);
    X509KeyManager keys = (X509KeyManager) onPort.getKeyManagerFactory(null).getKeyManagers()[0];
    return keys.getCertificateChain(keys.chooseServerAlias("EC", null, null))[0];
  }

  private X509Certificate servedAfter(int days) throws Exception {
    clock.pass(Duration.ofDays(days));
    return served();
  }

  private long metric(String series) {
    String name = "fleetgate_certificate_" + series + " ";
    return metrics
        .scrape()
        .lines()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow();
  }

  private Instant expiry(String certificate) {
    return Instant.ofEpochSecond(
        metric("expiry_timestamp_seconds{certificate=\"" + certificate + "\"}"));
  }

  private static Instant end(X509Certificate certificate) {
    return ValidityPeriod.of(certificate).end();
  }

  /** Lays the files out as the kubelet does, and swaps them all in one step. */
  private void mount(String certificate, String key, String authority) throws IOException {
    Path version = Files.createTempDirectory(folder, "..version");
    for (var file :
        Map.of("tls.crt", certificate, "tls.key", key, "ca.crt", authority).entrySet()) {
      Files.writeString(version.resolve(file.getKey()), file.getValue()).toFile().setReadOnly();
      if (!Files.isSymbolicLink(folder.resolve(file.getKey()))) {
        Files.createSymbolicLink(folder.resolve(file.getKey()), Path.of("..data", file.getKey()));
      }
    }
    Files.move(
        Files.createSymbolicLink(folder.resolve("..next"), version),
        folder.resolve("..data"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private Tls given() {
    return new Tls.Given(
        folder.resolve("tls.crt"), folder.resolve("tls.key"), folder.resolve("ca.crt"));
  }

  private Tls shared() {
    return new Tls.SharedAuthority(folder.resolve("tls.crt"), folder.resolve("tls.key"));
  }

  @Test
  void renewsItsCertificateAndThenItsAuthority() throws Exception {
    X509Certificate first = start(new Tls.Generated());
    X509Certificate authority = PemFiles.certificates(files.authority()).get(0);
    assertThat(first.getSubjectAlternativeNames()).contains(List.of(2, "gate.example.com"));
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve("kept/ca.key"))))
        .isEqualTo("rw-------");
    assertThat(servedAfter(240)).isEqualTo(first);
    assertThat(end(servedAfter(10))).isAfter(end(first)).isEqualTo(expiry("server"));
    assertThat(PemFiles.certificates(files.authority())).containsExactly(authority);

    X509Certificate late = servedAfter(2200);
    X509Certificate renewed = PemFiles.certificates(files.authority()).get(0);
    assertThat(end(renewed))
        .isAfter(clock.instant().plus(Duration.ofDays(3600)))
        .isEqualTo(expiry("ca"));
    assertThat(List.of(authority, renewed)).allMatch(each -> CertificateIssuer.issued(each, late));
  }

  @ParameterizedTest
  @CsvSource({
    "300,false",
    "2600,false",
    "8000,false",
    "-8000,false",
    "300,true",
    "2600,true",
    "8000,true",
    "-8000,true"
  })
  void aClockThatJumpsAndReturnsNeverSpoilsACertificate(int days, boolean restart)
      throws Exception {
    start(new Tls.Generated());
    String authority = Files.readString(files.authority());
    Date truth = Date.from(clock.instant());
    clock.jump(Duration.ofDays(days));
    X509Certificate meanwhile = restart ? start(new Tls.Generated()) : served();
    clock.jump(Duration.ofDays(-days));
    for (X509Certificate certificate : List.of(meanwhile, served())) {
      assertThat(truth).isBetween(certificate.getNotBefore(), certificate.getNotAfter());
    }
    assertThat(files.authority()).hasContent(authority);
  }

  @Test
  void aStartAfterYearsRenewsTheAuthorityOnceTheClockHasHeld() throws Exception {
    start(new Tls.Generated());
    clock.jump(Duration.ofDays(3000));
    start(new Tls.Generated());
    clock.pass(Duration.ofHours(1));
    served();
    assertThat(expiry("ca")).isAfter(clock.instant().plus(Duration.ofDays(3600)));
  }

  @Test
  void replicasThatStartAtOnceMakeOneAuthority() throws Exception {
    ExecutorService replicas = Executors.newFixedThreadPool(6);
    Callable<ServingCertificate> start =
        () ->
            new ServingCertificateResolver(settings(new Tls.Generated()), clock, clock)
                .resolve(null, new FileWatch());
    try {
      for (var started : replicas.invokeAll(Collections.nCopies(6, start))) {
        assertThat(PemFiles.certificates(files.authority()))
            .containsExactly(started.get().anchor());
      }
    } finally {
      replicas.shutdown();
    }
  }

  @Test
  void neverReplacesAnAuthorityThatClustersMayTrust() throws Exception {
    X509Certificate first = start(new Tls.Generated());
    Files.delete(folder.resolve("kept/ca.key"));
    assertThatThrownBy(() -> start(new Tls.Generated()))
        .hasMessageEndingWith("ca.key: no such file or folder");
    Files.delete(files.authority());
    assertThat(served()).isEqualTo(first);
    assertThat(files.authority()).doesNotExist();
    assertThat(metric("valid")).isZero();
  }

  @Test
  void followsGivenFilesAndKeepsTheLastGoodOnes() throws Exception {
    Identity root = Identity.authority("root");
    Identity between = root.intermediate(Duration.ofDays(9));
    Identity first = root.server("CN=first");
    Identity second = between.server("CN=second");
    Identity foreign = Identity.authority("root").server("CN=foreign");
    mount(first.pem(), first.keyPem(), root.pem());
    assertThat(start(given())).isEqualTo(first.certificate());
    assertThat(expiry("ca")).isEqualTo(end(root.certificate()));

    for (List<String> bad :
        List.of(
            List.of(second.pem() + between.pem(), first.keyPem()),
            List.of("", ""),
            List.of(second.pem().substring(0, 99), second.keyPem()),
            List.of(foreign.pem(), foreign.keyPem()))) {
      mount(bad.get(0), bad.get(1), root.pem());
      assertThat(served()).isEqualTo(first.certificate());
      assertThat(metric("valid")).isZero();
    }
    mount(second.pem() + between.pem(), second.keyPem(), root.pem());
    assertThat(served()).isEqualTo(second.certificate());
    assertThat(metric("valid")).isOne();
    assertThat(expiry("ca")).isEqualTo(end(between.certificate()));

    servedAfter(31);
    assertThat(metric("valid")).isZero();
    assertThatThrownBy(() -> start(given())).hasMessageContaining("tls.crt expired at");
  }

  @ParameterizedTest
  @ValueSource(strings = {"RSA", "EC"})
  void theKeySaysWhichSharedAuthoritySignsAndNoLeafOutlivesIt(String algorithm) throws Exception {
    Identity old = Identity.authority("old", algorithm, Identity.MONTH);
    Identity next = Identity.authority("next");
    mount(old.pem(), old.keyPem(), "");
    X509Certificate first = start(shared());
    assertThat(CertificateIssuer.issued(old.certificate(), first)).isTrue();
    assertThat(end(first)).isEqualTo(end(old.certificate()));

    mount(next.pem() + old.pem(), old.keyPem(), "");
    assertThat(servedAfter(25)).isEqualTo(first);
    mount(next.pem() + old.pem(), next.keyPem(), "");
    assertThat(CertificateIssuer.issued(next.certificate(), served())).isTrue();
    assertThat(expiry("ca")).isEqualTo(end(next.certificate()));
    assertThat(folder.resolve("kept")).doesNotExist();
  }

  @Test
  void refusesASharedAuthorityThatIsNone() throws Exception {
    Identity leaf = Identity.authority("root").server("CN=leaf");
    mount(leaf.pem(), leaf.keyPem(), "");
    assertThatThrownBy(() -> start(shared()))
        .hasMessageEndingWith("tls.crt is not a CA that may sign certificates");
  }

  @Test
  void aBundleHoldsOnlyCertificates() throws Exception {
    Identity one = Identity.authority("one");
    Identity two = Identity.authority("two");
    mount(one.pem() + one.keyPem() + two.pem(), "", one.keyPem());
    assertThat(new CaBundle(settings(shared())).read()).isEqualTo(one.pem() + two.pem());
    assertThatThrownBy(() -> new CaBundle(settings(given())).read())
        .hasMessageEndingWith("ca.crt holds no PEM certificate");
    assertThatThrownBy(() -> new CaBundle(settings(new Tls.Generated())).read())
        .hasMessageContaining("start serve once");
  }

  @Test
  void aHostOutsideTheNameConstraintsIsLeftOut() throws Exception {
    Identity authority =
        Identity.constrained(
            new NameConstraints(subtrees("example.com", "localhost"), subtrees("no.example.com")));
    mount(authority.pem(), authority.keyPem(), "");
    start(shared());
    rotator.cover(
        new RegisteredHosts(
            List.of("own.example.com", "own.example.org", "a.no.example.com"),
            List.of("other.example.com", "other.example.org")));
    assertThat(served().getSubjectAlternativeNames())
        .filteredOn(name -> name.get(0).equals(GeneralName.dNSName))
        .map(name -> name.get(1).toString())
        .containsExactlyInAnyOrder(
            "gate.example.com", "localhost", "own.example.com", "other.example.com");
  }

  private static GeneralSubtree[] subtrees(String... domains) {
    return Stream.of(domains)
        .map(domain -> new GeneralSubtree(new GeneralName(GeneralName.dNSName, domain)))
        .toArray(GeneralSubtree[]::new);
  }

  @Test
  void aBundleIsParsedAgainOnlyAfterAChange() throws Exception {
    Identity two = Identity.authority("two");
    mount(Identity.authority("one").pem(), "", "");
    CaBundle bundle = new CaBundle(settings(shared()));
    assertThat(bundle.read()).isSameAs(bundle.read());
    mount("", "", "");
    assertThatThrownBy(bundle::read).hasMessageEndingWith("holds no PEM certificate");
    assertThatThrownBy(bundle::read).hasMessageEndingWith("holds no PEM certificate");
    mount(two.pem(), "", "");
    assertThat(bundle.read()).isEqualTo(two.pem());
  }
}
