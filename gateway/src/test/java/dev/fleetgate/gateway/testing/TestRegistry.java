package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/** An OCI registry on 127.0.0.1, in memory. crane and cosign can push to it. */
public final class TestRegistry implements AutoCloseable {
  public static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";
  public static final String INDEX = "application/vnd.oci.image.index.v1+json";

  private static final Pattern ROUTE =
      Pattern.compile("/v2/(.+?)/(manifests|blobs/uploads|blobs|referrers)/([^/]*)");

  /** A request as it arrived. A part that it lacks is empty. */
  public record Call(String method, String path, String query, String authorization, String body) {}

  /** An answer. Headers are given as a name and a value in turn. */
  public record Response(int status, String body, String... headers) {}

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, byte[]> contents = new ConcurrentHashMap<>();
  private final Map<String, String> mediaTypes = new ConcurrentHashMap<>();

  /** From "repository/tag" and "repository/digest" to the digest. */
  private final Map<String, String> references = new ConcurrentHashMap<>();

  private final Map<String, List<Value>> referrers = new ConcurrentHashMap<>();
  private final Map<String, ByteArrayOutputStream> uploads = new ConcurrentHashMap<>();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private volatile Function<Call, Response> interceptor = call -> null;
  private volatile CompletableFuture<Void> released = CompletableFuture.completedFuture(null);
  private volatile boolean servesReferrers;
  private volatile String login = "";
  private volatile String token = "";

  /** Speaks plain HTTP. */
  public TestRegistry() {
    try {
      server = HttpServer.create();
      start();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Speaks TLS. */
  public TestRegistry(Identity identity) throws IOException, GeneralSecurityException {
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(identity.keyManagers(), null, null);
    HttpsServer secure = HttpsServer.create();
    secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    server = secure;
    start();
  }

  private void start() throws IOException {
    server.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 256);
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String host() {
    return "127.0.0.1:" + port();
  }

  public String url() {
    return (server instanceof HttpsServer ? "https://" : "http://") + host();
  }

  public static String digestOf(byte[] content) {
    return "sha256:" + Hashing.sha256().hashBytes(content);
  }

  /** Pushes an image that is unlike any other, and gives its digest. The tag may be empty. */
  public String push(String repository, String tag) {
    return push(repository, tag, "{\"Labels\": {\"build\": \"" + UUID.randomUUID() + "\"}}");
  }

  /** The same, with this JSON as the {@code config} member of its configuration. */
  public String push(String repository, String tag, String runtimeConfig) {
    byte[] config =
        """
        {"architecture": "amd64", "os": "linux", "config": %s, "rootfs": {"type": "layers", "diff_ids": []}}
        """
            .formatted(runtimeConfig)
            .getBytes(UTF_8);
    String manifest =
        """
        {"schemaVersion": 2, "mediaType": "%s", "layers": [],
         "config": {"mediaType": "application/vnd.oci.image.config.v1+json", "digest": "%s", "size": %d}}
        """
            .formatted(MANIFEST, putBlob(config), config.length);
    return putManifest(repository, tag, MANIFEST, manifest.getBytes(UTF_8));
  }

  /** Pushes an index. The map goes from an architecture, such as arm64, to an image's digest. */
  public String pushIndex(String repository, String tag, Map<String, String> images) {
    List<Value> entries = new ArrayList<>();
    images.forEach(
        (architecture, digest) ->
            entries.add(
                descriptor(digest)
                    .put(
                        "platform",
                        MapValue.builder()
                            .put("os", "linux")
                            .put("architecture", architecture)
                            .build())
                    .build()));
    return putManifest(repository, tag, INDEX, index(entries));
  }

  /** All repositories share their blobs. */
  public String putBlob(byte[] content) {
    contents.put(digestOf(content), content);
    return digestOf(content);
  }

  /** The tag may be empty. A manifest with a subject becomes one of its referrers. */
  public String putManifest(String repository, String tag, String mediaType, byte[] content) {
    String digest = putBlob(content);
    mediaTypes.put(digest, mediaType);
    boolean isNew = references.put(repository + "/" + digest, digest) == null;
    if (!tag.isEmpty()) {
      tag(repository, tag, digest);
    }
    Value manifest = Json.parse(content);
    if (isNew && manifest.at("subject") instanceof MapValue subject) {
      MapValue.Builder entry =
          descriptor(digest).putUnlessEmpty("artifactType", manifest.at("artifactType").text());
      if (manifest.at("annotations") instanceof MapValue annotations) {
        entry.put("annotations", annotations);
      }
      referrers
          .computeIfAbsent(
              repository + "/" + subject.at("digest").text(),
              unused -> new CopyOnWriteArrayList<>())
          .add(entry.build());
    }
    return digest;
  }

  /** Sets or moves a tag. */
  public void tag(String repository, String tag, String digest) {
    references.put(repository + "/" + tag, digest);
  }

  /** The digest at a tag; null if there is none. */
  public String resolve(String repository, String tag) {
    return references.get(repository + "/" + tag);
  }

  public byte[] content(String digest) {
    return contents.get(digest);
  }

  /** Serves other bytes under a digest. */
  public void replace(String digest, byte[] content) {
    contents.put(digest, content);
  }

  /** Without it the referrers API answers 404, and clients keep the fallback tag. */
  public TestRegistry serveReferrers() {
    servesReferrers = true;
    return this;
  }

  public TestRegistry requireBasic(String user, String password) {
    login = basic(user, password);
    token = "";
    return this;
  }

  /**
   * Issues a new token at {@code /token}, for this login or for the password as a refresh token.
   * With an empty login, anyone gets it.
   */
  public TestRegistry requireToken(String user, String password) {
    login = basic(user, password);
    token = "token-" + UUID.randomUUID();
    return this;
  }

  public static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Answers in the registry's place, unless the function gives null. It replaces the last one. */
  public void intercept(Function<Call, Response> answers) {
    interceptor = answers;
  }

  public void redirectBlobsTo(TestRegistry other) {
    other.contents.putAll(contents);
    intercept(
        call ->
            call.path.contains("/blobs/") && isAuthorized(call)
                ? new Response(307, "", "Location", other.url() + call.path)
                : null);
  }

  /** Answers every request with this status. Retry-After is left out if it is empty. */
  public void failWith(int status, String retryAfter) {
    intercept(
        call ->
            retryAfter.isEmpty()
                ? new Response(status, "")
                : new Response(status, "", "Retry-After", retryAfter));
  }

  public void recover() {
    intercept(call -> null);
  }

  /** Keeps each answer back until {@link #release}. */
  public void hold() {
    released = new CompletableFuture<>();
  }

  public void release() {
    released.complete(null);
  }

  public List<Call> calls() {
    return List.copyOf(calls);
  }

  public void forgetCalls() {
    calls.clear();
  }

  @Override
  public void close() {
    release();
    if (!threads.isShutdown()) {
      server.stop(0);
      threads.shutdownNow();
    }
  }

  private MapValue.Builder descriptor(String digest) {
    return MapValue.builder()
        .put("mediaType", mediaTypes.get(digest))
        .put("digest", digest)
        .put("size", contents.get(digest).length);
  }

  private static byte[] index(List<Value> entries) {
    return Json.bytes(
        MapValue.builder()
            .put("schemaVersion", 2)
            .put("mediaType", INDEX)
            .put("manifests", ListValue.copyOf(entries))
            .build());
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      Call call =
          new Call(
              exchange.getRequestMethod(),
              exchange.getRequestURI().getPath(),
              Objects.toString(exchange.getRequestURI().getQuery(), ""),
              Objects.toString(exchange.getRequestHeaders().getFirst("Authorization"), ""),
              exchange.getRequestURI().getPath().equals("/token") ? new String(body, UTF_8) : "");
      CompletableFuture<Void> gate = released;
      Sent answer = answer(call, body, exchange.getRequestHeaders().getFirst("Content-Type"));
      calls.add(call);
      gate.join();
      for (int i = 0; i < answer.headers.length; i += 2) {
        exchange.getResponseHeaders().add(answer.headers[i], answer.headers[i + 1]);
      }
      boolean head = call.method.equals("HEAD");
      if (head) {
        exchange.getResponseHeaders().add("Content-Length", String.valueOf(answer.body.length));
      }
      boolean bare = head || answer.body.length == 0;
      exchange.sendResponseHeaders(answer.status, bare ? -1 : answer.body.length);
      if (!bare) {
        exchange.getResponseBody().write(answer.body);
      }
    }
  }

  private record Sent(int status, byte[] body, String... headers) {
    static Sent empty(int status, String... headers) {
      return new Sent(status, new byte[0], headers);
    }

    static Sent error(int status, String code, String... headers) {
      String body = "{\"errors\": [{\"code\": \"" + code + "\", \"message\": \"\"}]}";
      return new Sent(status, body.getBytes(UTF_8), headers);
    }
  }

  private boolean isAuthorized(Call call) {
    return login.isEmpty()
        || call.authorization.equals(token.isEmpty() ? login : "Bearer " + token);
  }

  private Sent answer(Call call, byte[] body, String mediaType) {
    Response given = interceptor.apply(call);
    if (given != null) {
      return new Sent(given.status, given.body.getBytes(UTF_8), given.headers);
    }
    if (call.path.equals("/token")) {
      return issueToken(call);
    }
    if (!isAuthorized(call)) {
      String challenge =
          token.isEmpty()
              ? "Basic realm=\"test\""
              : "Bearer realm=\"" + url() + "/token\",service=\"test\"";
      return Sent.error(401, "UNAUTHORIZED", "WWW-Authenticate", challenge);
    }
    Matcher route = ROUTE.matcher(call.path);
    if (!route.matches()) {
      return Sent.empty(call.path.equals("/v2/") ? 200 : 404);
    }
    String place = route.group(1) + "/" + route.group(3);
    return switch (route.group(2)) {
      case "manifests" ->
          call.method.equals("PUT")
              ? store(route.group(1), route.group(3), mediaType, body)
              : serve(references.getOrDefault(place, ""), "MANIFEST_UNKNOWN");
      case "blobs" -> serve(route.group(3), "BLOB_UNKNOWN");
      case "referrers" ->
          servesReferrers
              ? new Sent(
                  200, index(referrers.getOrDefault(place, List.of())), "Content-Type", INDEX)
              : Sent.empty(404);
      default -> upload(call, route.group(1), route.group(3), body);
    };
  }

  private Sent issueToken(Call call) {
    String pair = new String(Base64.getDecoder().decode(login.replace("Basic ", "")), UTF_8);
    String refresh = "refresh_token=" + pair.substring(pair.indexOf(':') + 1) + "&";
    boolean open = pair.equals(":");
    return open
            || call.authorization.equals(login)
            || URLDecoder.decode(call.body, UTF_8).contains(refresh)
        ? new Sent(200, ("{\"token\": \"" + token + "\"}").getBytes(UTF_8))
        : Sent.error(401, "UNAUTHORIZED");
  }

  private Sent serve(String digest, String unknown) {
    byte[] content = contents.get(digest);
    String type = mediaTypes.getOrDefault(digest, "application/octet-stream");
    return content == null
        ? Sent.error(404, unknown)
        : new Sent(200, content, "Content-Type", type, "Docker-Content-Digest", digest);
  }

  private Sent store(String repository, String reference, String mediaType, byte[] body) {
    String digest = putManifest(repository, reference, mediaType, body);
    return Sent.empty(201, "Docker-Content-Digest", digest);
  }

  private Sent upload(Call call, String repository, String given, byte[] body) {
    String id = given.isEmpty() ? UUID.randomUUID().toString() : given;
    ByteArrayOutputStream upload = uploads.computeIfAbsent(id, key -> new ByteArrayOutputStream());
    upload.writeBytes(body);
    return call.query.contains("digest=")
        ? Sent.empty(201, "Docker-Content-Digest", putBlob(uploads.remove(id).toByteArray()))
        : Sent.empty(202, "Location", "/v2/" + repository + "/blobs/uploads/" + id);
  }
}
