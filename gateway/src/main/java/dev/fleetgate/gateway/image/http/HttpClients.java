package dev.fleetgate.gateway.image.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.gateway.support.WebClients;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.registry.tls.Pem;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** One HTTP client for each CA file, which it trusts beside the JVM's roots. */
final class HttpClients {
  static final FileFormat<TrustOptions> CA_FILE =
      new FileFormat<>("certificates in PEM", HttpClients::trusting);
  static final int CONNECT_SECONDS = 5;
  static final int SILENCE_SECONDS = 20;

  /** As many as the calls of all lookups that may run at one registry. */
  private static final int CONNECTIONS = 128;

  private final Vertx vertx;
  private final Supplier<HttpClient> standard;
  private final FollowedFiles<TrustOptions> authorities;

  /** Vert.x closes a client that is no longer reachable. */
  private final LoadingCache<TrustOptions, HttpClient> byTrust;

  HttpClients(Vertx vertx, WorkerPool.Lane workers) {
    this.vertx = vertx;
    this.standard = Suppliers.memoize(() -> create(null));
    this.authorities = new FollowedFiles<>(vertx, workers, CA_FILE);
    this.byTrust =
        CacheBuilder.newBuilder().weakKeys().maximumSize(256).build(CacheLoader.from(this::create));
  }

  Future<HttpClient> trusting(@Nullable Path caFile) {
    return caFile == null
        ? Future.succeededFuture(standard.get())
        : authorities.read(caFile).map(byTrust::getUnchecked);
  }

  private static Optional<TrustOptions> trusting(String pem) {
    try {
      List<X509Certificate> roots = new ArrayList<>(Pem.certificates(pem.getBytes(UTF_8)));
      TrustManagerFactory jvm = factory(null);
      roots.addAll(List.of(((X509TrustManager) jvm.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (X509Certificate root : roots) {
        store.setCertificateEntry("ca-" + store.size(), root);
      }
      return Optional.of(TrustOptions.wrap(factory(store)));
    } catch (GeneralSecurityException | IOException malformed) {
      return Optional.empty();
    }
  }

  private static TrustManagerFactory factory(@Nullable KeyStore roots)
      throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(roots);
    return factory;
  }

  private HttpClient create(@Nullable TrustOptions trust) {
    HttpClientOptions options = new HttpClientOptions();
    options
        .setConnectTimeout(CONNECT_SECONDS * 1000)
        .setSslHandshakeTimeout(SILENCE_SECONDS)
        .setReadIdleTimeout(SILENCE_SECONDS)
        .setKeepAliveTimeout(SILENCE_SECONDS / 2)
        .setMaxHeaderSize(64 << 10);
    if (trust != null) {
      options.setTrustOptions(trust);
    }
    return WebClients.pooled(vertx, options, new PoolOptions().setHttp1MaxSize(CONNECTIONS));
  }
}
