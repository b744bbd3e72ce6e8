package dev.fleetgate.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.gateway.testing.Identity;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLContext;

/** Serves one repository over HTTPS on loopback, through the real git program. */
public final class HttpsGitServer implements AutoCloseable {
  enum Behaviour {
    SERVE,
    FAIL,
    LOGIN_PAGE,
    /** Sends a byte now and then, so that no read times out. */
    TRICKLE
  }

  final List<String> logins = new CopyOnWriteArrayList<>();
  final List<Integer> packSizes = new CopyOnWriteArrayList<>();
  final AtomicInteger requests = new AtomicInteger();
  volatile Behaviour behaviour = Behaviour.SERVE;
  volatile String login = "";
  volatile String redirectTo = "";
  volatile String slowCommit = "none";

  private final GitRepository repository;
  private final HttpsServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public HttpsGitServer(GitRepository repository, Identity identity)
      throws IOException, GeneralSecurityException {
    this.repository = repository;
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(identity.keyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return "https://127.0.0.1:" + server.getAddress().getPort() + "/policies.git";
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.incrementAndGet();
      String header = exchange.getRequestHeaders().getFirst("Authorization");
      String given =
          header == null ? "" : new String(Base64.getDecoder().decode(header.substring(6)), UTF_8);
      logins.add(given);
      if (!redirectTo.isEmpty()) {
        exchange.getResponseHeaders().add("Location", redirectTo + "/info/refs");
        exchange.sendResponseHeaders(302, -1);
      } else if (!given.equals(login)) {
        exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"git\"");
        exchange.sendResponseHeaders(401, -1);
      } else {
        switch (behaviour) {
          case SERVE -> serve(exchange);
          case FAIL -> exchange.sendResponseHeaders(503, -1);
          case LOGIN_PAGE -> respond(exchange, "text/html").write("<html>".getBytes(UTF_8));
          case TRICKLE -> trickle(respond(exchange, "application/x-git-upload-pack-advertisement"));
        }
      }
    }
  }

  private static OutputStream respond(HttpExchange exchange, String type) throws IOException {
    exchange.getResponseHeaders().add("Content-Type", type);
    exchange.sendResponseHeaders(200, 0);
    return exchange.getResponseBody();
  }

  private void trickle(OutputStream out) throws IOException {
    out.write("fff0#".getBytes(UTF_8));
    Behaviour before = behaviour;
    while (behaviour == before && !Thread.currentThread().isInterrupted()) {
      out.write(' ');
      out.flush();
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    boolean first = exchange.getRequestMethod().equals("GET");
    ProcessBuilder command =
        first
            ? repository.command("upload-pack", "--stateless-rpc", "--advertise-refs", ".")
            : repository.command("upload-pack", "--stateless-rpc", ".");
    command.environment().put("GIT_PROTOCOL", "version=2");
    InputStream body = exchange.getRequestBody();
    boolean zipped = exchange.getRequestHeaders().containsKey("Content-Encoding");
    byte[] request = (zipped ? new GZIPInputStream(body) : body).readAllBytes();
    if (new String(request, UTF_8).contains("want " + slowCommit)) {
      trickle(respond(exchange, "application/x-git-upload-pack-result"));
      return;
    }
    Process git = command.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    try (OutputStream in = git.getOutputStream()) {
      in.write(request);
    }
    byte[] answer = git.getInputStream().readAllBytes();
    if (new String(answer, UTF_8).contains("packfile\n")) {
      packSizes.add(answer.length);
    }
    respond(exchange, "application/x-git-upload-pack-" + (first ? "advertisement" : "result"))
        .write(answer);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
