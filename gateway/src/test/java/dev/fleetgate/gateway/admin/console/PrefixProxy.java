package dev.fleetgate.gateway.admin.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** Like an Ingress that serves an admin port under a path prefix, and nothing outside it. */
final class PrefixProxy implements AutoCloseable {
  private static final String PREFIX = "/tools/fleetgate/";
  private static final List<String> ANSWER_HEADERS =
      List.of("Content-Type", "Content-Disposition", "Content-Security-Policy", "WWW-Authenticate");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private volatile int port;
  private volatile UnaryOperator<String> edit = UnaryOperator.identity();

  PrefixProxy() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.createContext(PREFIX, this::forward);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + PREFIX;
  }

  void forwardTo(int adminPort, UnaryOperator<String> editOfAnswers) {
    port = adminPort;
    edit = editOfAnswers;
  }

  private void forward(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().toString().substring(PREFIX.length());
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path));
    exchange
        .getRequestHeaders()
        .getOrDefault("Authorization", List.of())
        .forEach(value -> request.header("Authorization", value));
    try (exchange) {
      HttpResponse<String> answer =
          client.send(request.build(), HttpResponse.BodyHandlers.ofString());
      for (String name : ANSWER_HEADERS) {
        answer
            .headers()
            .allValues(name)
            .forEach(value -> exchange.getResponseHeaders().add(name, value));
      }
      byte[] body = edit.apply(answer.body()).getBytes(UTF_8);
      exchange.sendResponseHeaders(answer.statusCode(), body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
