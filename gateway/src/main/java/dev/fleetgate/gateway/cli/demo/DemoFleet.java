package dev.fleetgate.gateway.cli.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.io.Resources;
import dev.fleetgate.gateway.security.tls.ServingCertificateResolver;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.WebClients;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.ext.web.client.HttpResponse;
import io.vertx.ext.web.client.WebClient;
import io.vertx.ext.web.client.WebClientOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A gateway on free loopback ports, and a client that calls it as an API server would. */
public final class DemoFleet implements AutoCloseable {
  public static final List<String> CLUSTERS = List.of("staging", "prod", "edge");

  private static final Logger LOG = LoggerFactory.getLogger(DemoFleet.class);
  private static final String CONFIG = "fleetgate.yaml";
  private static final String REVIEW = "review.json";
  private static final String POLICIES = "policies/registries.yaml";
  private static final String TRAFFIC = "traffic.json";
  private static final List<String> FILES =
      List.of(
          CONFIG,
          REVIEW,
          POLICIES,
          TRAFFIC,
          "platform/exemptions.yaml",
          "platform/gatekeeper.yaml",
          "platform/k-rail.yaml",
          "advice/memory-limits.yaml",
          "trial/pipeline-only.yaml");
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration SAMPLE_INTERVAL = Duration.ofSeconds(1);

  private final Path folder;
  private final Gateway gateway;
  private final Vertx vertx = EventLoops.create();
  private final WebClient client;

  private DemoFleet(Path folder, Gateway gateway) {
    this.folder = folder;
    this.gateway = gateway;
    PemTrustOptions trust = new PemTrustOptions().addCertPath(authority().toString());
    this.client =
        WebClients.create(vertx, new WebClientOptions().setSsl(true).setTrustOptions(trust));
  }

  public static DemoFleet start() throws IOException, CannotRunException {
    Path folder = Files.createTempDirectory("fleetgate-demo-");
    unpack(folder);
    return new DemoFleet(folder, Gateway.start(folder.resolve(CONFIG)));
  }

  static void unpack(Path folder) throws IOException {
    List<String> files = new ArrayList<>(FILES);
    CLUSTERS.forEach(cluster -> files.add("clusters/" + cluster + ".yaml"));
    unpack("/demo/", files, folder);
  }

  static void unpack(String resources, List<String> files, Path folder) throws IOException {
    for (String file : files) {
      MoreFiles.createParentDirectories(folder.resolve(file));
      Files.write(
          folder.resolve(file),
          Resources.toByteArray(Resources.getResource(DemoFleet.class, resources + file)));
    }
  }

  /** Sends the sample review as this cluster, and returns the {@code response}. */
  public Value send(String cluster) throws IOException, CannotRunException {
    Future<HttpResponse<Buffer>> answered =
        post(url(cluster, "validate"), Files.readAllBytes(folder.resolve(REVIEW)));
    return Json.parse(
            EventLoops.await(answered, TIMEOUT, "send the sample review").body().getBytes())
        .at("response");
  }

  /**
   * Starts audits and a stream of sample reviews, so that the console has something to show. The
   * audits do not start earlier, as one is incomplete on purpose and its warning would be printed
   * among the verdicts.
   */
  public void fillConsole() throws IOException {
    Files.writeString(
        folder.resolve(CONFIG), "audit: {interval: 10m}\n", StandardOpenOption.APPEND);
    SampleReviews samples =
        new SampleReviews(Json.parse(Files.readAllBytes(folder.resolve(TRAFFIC))));
    vertx.setPeriodic(0, SAMPLE_INTERVAL.toMillis(), timer -> send(samples.next()));
  }

  private void send(SampleReviews.Sample sample) {
    post(url(sample.cluster(), sample.route()), Json.bytes(sample.review()))
        .onFailure(error -> LOG.warn("cannot send a sample review: {}", error.getMessage()));
  }

  private Future<HttpResponse<Buffer>> post(String url, byte[] review) {
    return client
        .postAbs(url)
        .timeout(TIMEOUT.toMillis())
        .sendBuffer(Buffer.buffer(review))
        .expecting(HttpResponseExpectation.SC_OK);
  }

  public String curlLine() {
    return "curl --cacert %s --data-binary @%s %s"
        .formatted(quoted(authority()), quoted(folder.resolve(REVIEW)), url("prod", "validate"));
  }

  public String consoleUrl() {
    return "http://127.0.0.1:" + gateway.adminPort() + "/";
  }

  public Path policies() {
    return folder.resolve(POLICIES);
  }

  private String url(String cluster, String route) {
    return "https://127.0.0.1:" + gateway.admissionPort() + "/clusters/" + cluster + "/" + route;
  }

  private Path authority() {
    return gateway.stateDir().resolve(ServingCertificateResolver.CA_FILE);
  }

  private static String quoted(Path path) {
    String text = path.toString();
    return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  @Override
  public void close() {
    vertx.close();
    gateway.close();
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException error) {
      LOG.warn("cannot remove {}: {}", folder, Disk.cause(error));
    }
  }
}
