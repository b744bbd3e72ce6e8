package dev.fleetgate.registry.testbed;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A real etcd and kube-apiserver, with RBAC and without nodes or controllers. So a deleted
 * namespace stays Terminating, and Pods need no service account.
 */
public final class ControlPlane implements AutoCloseable {
  /** With this flag, Pods need their service account and are given its token. */
  public static final String WITH_SERVICE_ACCOUNTS = "--enable-admission-plugins=ServiceAccount";

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String RBAC = "/apis/rbac.authorization.k8s.io/v1/";
  private static final Map<String, ControlPlane> SHARED = new ConcurrentHashMap<>();

  private final Processes processes;
  private final SSLContext trust;
  private final HttpClient client;

  private ControlPlane(Processes processes) throws IOException, GeneralSecurityException {
    this.processes = processes;
    // The key is written after the certificate.
    waitUntil(
        "its certificate", () -> Files.exists(folder().resolve("certificates/apiserver.key")));
    trust = trusting(certificateAuthority());
    client = HttpClient.newBuilder().sslContext(trust).version(HttpClient.Version.HTTP_1_1).build();
    awaitReady();
  }

  /** Starts a control plane, which the caller closes. The flags are kube-apiserver's. */
  public static ControlPlane start(String... extraFlags) {
    return start(Processes.Route.DIRECT, null, extraFlags);
  }

  /** Starts one that has a {@link #relay}. */
  public static ControlPlane startRelayed(String... extraFlags) {
    return start(Processes.Route.RELAYED, null, extraFlags);
  }

  /**
   * Starts another API server of this cluster, which the caller closes. It has a {@link #relay},
   * and from Kubernetes 1.31 on it serves consistent lists from its watch cache.
   */
  public ControlPlane startSibling(String... extraFlags) {
    return start(Processes.Route.RELAYED_AS_RECENT_ETCD, processes, extraFlags);
  }

  private static ControlPlane start(
      Processes.Route route, @Nullable Processes sibling, String... extraFlags) {
    try {
      return new ControlPlane(new Processes(List.of(extraFlags), route, sibling));
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("cannot start a control plane", e);
    }
  }

  /** The JVM's control plane of this name: started on first use, stopped at exit. Do not close. */
  public static ControlPlane shared(String name) {
    return SHARED.computeIfAbsent(
        name,
        unused ->
            start(
                "--feature-gates=MutatingAdmissionPolicy=true",
                "--runtime-config=admissionregistration.k8s.io/v1beta1=true"));
  }

  /** Kills the API server, and returns when a new one listens. etcd keeps running. */
  public void restart() throws IOException {
    Socket port = processes.restartApiServer();
    try (port) {
      waitUntil("a listener", () -> whenListening(() -> get("/livez").status() > 0));
    }
  }

  public void awaitReady() {
    waitUntil("readiness", () -> whenListening(this::ready));
  }

  public Etcd etcd() {
    return processes.etcd;
  }

  public EtcdRelay relay() {
    return requireNonNull(processes.relay, "it was started without a relay");
  }

  public URI url() {
    return URI.create("https://127.0.0.1:" + processes.port);
  }

  /** PEM that verifies the API server. */
  public Path certificateAuthority() {
    return folder().resolve("certificates/apiserver.crt");
  }

  public User admin() {
    return new User(this, "admin", processes.adminToken);
  }

  /**
   * A service account with just these rules, cluster-wide, which are in force on return. Calling
   * again with the same name replaces its rules, and its earlier tokens stay valid.
   */
  public User user(String name, Rule... rules) {
    String account = "/api/v1/namespaces/default/serviceaccounts/" + name;
    apply(account, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}".formatted(name))
        .orFail();
    // The authorizer has seen the new rules once it allows this one.
    String marker = UUID.randomUUID().toString();
    List<Rule> marked = new ArrayList<>(List.of(rules));
    marked.add(Rule.allow("testbed", marker, "get"));
    apply(
            RBAC + "clusterroles/testbed-" + name,
            """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            metadata: {name: testbed-%s}
            rules: %s
            """
                .formatted(name, JsonMapper.shared().writeValueAsString(marked)))
        .orFail();
    apply(
            RBAC + "clusterrolebindings/testbed-" + name,
            """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRoleBinding
            metadata: {name: testbed-%s}
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: testbed-%s}
            subjects: [{kind: ServiceAccount, namespace: default, name: %s}]
            """
                .formatted(name, name, name))
        .orFail();
    String review =
        """
        {"spec": {"user": "system:serviceaccount:default:%s",
          "resourceAttributes": {"group": "testbed", "resource": "%s", "verb": "get"}}}
        """
            .formatted(name, marker);
    waitUntil(
        "the rules of " + name,
        () ->
            post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
                .json()
                .at("/status/allowed")
                .asBoolean(false));
    Response token = post(account + "/token", "{\"spec\": {\"expirationSeconds\": 86400}}");
    return new User(this, name, token.orFail().json().at("/status/token").asString());
  }

  /** Calls the API as the admin. The path may hold a query, and the body may be empty. */
  public Response send(String method, String path, String contentType, String body) {
    return send(
        HttpRequest.newBuilder(URI.create(url() + path))
            .method(method, BodyPublishers.ofString(body))
            .header("Authorization", "Bearer " + processes.adminToken)
            .header("Content-Type", contentType));
  }

  private Response send(HttpRequest.Builder draft) {
    HttpRequest request = draft.timeout(Duration.ofSeconds(60)).build();
    try {
      HttpResponse<String> response = client.send(request, BodyHandlers.ofString());
      return new Response(
          response.statusCode(), response.body(), response.headers().allValues("Warning"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  public Response get(String path) {
    return send("GET", path, "application/json", "");
  }

  /** Posts JSON or YAML to a collection. */
  public Response post(String path, String body) {
    return send("POST", path, "application/yaml", body);
  }

  /** Creates or updates the object at this path from JSON or YAML, by server-side apply. */
  public Response apply(String path, String body) {
    // A leading brace would be taken for JSON, which flow-style YAML is not.
    return send(
        "PATCH",
        path + "?fieldManager=testbed&force=true",
        "application/apply-patch+yaml",
        "---\n" + body);
  }

  public Response mergePatch(String path, String json) {
    return send("PATCH", path, "application/merge-patch+json", json);
  }

  public Response delete(String path) {
    return send("DELETE", path, "application/json", "");
  }

  @Override
  public void close() {
    processes.close();
  }

  Path folder() {
    return processes.folder;
  }

  SSLContext trust() {
    return trust;
  }

  private boolean ready() {
    return get("/readyz").succeeded() && get("/api/v1/namespaces/default").succeeded();
  }

  private static boolean whenListening(BooleanSupplier call) {
    try {
      return call.getAsBoolean();
    } catch (UncheckedIOException notListeningYet) {
      return false;
    }
  }

  private void waitUntil(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        if (!processes.alive() || System.nanoTime() - deadline > 0) {
          String logs = processes.logTails();
          close();
          throw new AssertionError("gave up waiting for " + what + ":\n" + logs);
        }
        Thread.sleep(50);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private static SSLContext trusting(Path pem) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (InputStream in = Files.newInputStream(pem)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("authority-" + store.size(), each);
      }
    }
    TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
    managers.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, managers.getTrustManagers(), null);
    return context;
  }
}
