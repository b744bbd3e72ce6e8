package dev.fleetgate.registry.live;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolNegotiator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSessionContext;
import org.jspecify.annotations.Nullable;

/**
 * TLS as a kubeconfig describes it. fabric8's own would also trust the JVM's authorities, offer the
 * JVM's keys, and ignore {@code tls-server-name}.
 */
final class Tls extends JdkSSLEngineOptions {
  /** It has one peer. By default, each handshake's session would be kept. */
  private static final int SESSIONS = 4;

  private final SslContext context;

  Tls(Endpoint endpoint, @Nullable ClientCertificate certificate) {
    // A handshake takes milliseconds, on an event loop that other clusters share.
    setUseWorkerThread(true);
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .sessionCacheSize(SESSIONS)
            .sslProvider(SslProvider.JDK)
            .endpointIdentificationAlgorithm(endpoint.insecure() ? null : "HTTPS");
    if (endpoint.insecure()) {
      builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
    } else if (!endpoint.authorities().isEmpty()) {
      builder.trustManager(endpoint.authorities());
    }
    if (certificate != null) {
      builder.keyManager(certificate.key(), certificate.chain());
    }
    try {
      SslContext built = builder.build();
      context = endpoint.serverName().isEmpty() ? built : new Renamed(built, endpoint.serverName());
    } catch (SSLException e) {
      throw new Failure("TLS cannot be set up with the kubeconfig's certificates");
    }
  }

  @Override
  public SslContextFactory sslContextFactory() {
    return () -> context;
  }

  @Override
  public JdkSSLEngineOptions copy() {
    return this;
  }

  /**
   * An engine takes both the name that it asks for and the one that it verifies from its peer's.
   */
  private static final class Renamed extends SslContext {
    private final SslContext delegate;
    private final String serverName;

    Renamed(SslContext delegate, String serverName) {
      this.delegate = delegate;
      this.serverName = serverName;
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
      return delegate.newEngine(allocator, serverName, port);
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator) {
      return delegate.newEngine(allocator, serverName, -1);
    }

    @Override
    public boolean isClient() {
      return true;
    }

    @Override
    public List<String> cipherSuites() {
      return delegate.cipherSuites();
    }

    @Override
    @SuppressWarnings("deprecation")
    public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
      return delegate.applicationProtocolNegotiator();
    }

    @Override
    public SSLSessionContext sessionContext() {
      return delegate.sessionContext();
    }
  }
}
