package dev.fleetgate.gateway.webhook;

import com.google.common.collect.ImmutableSet;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolNegotiator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;

/**
 * Gives each new connection BoringSSL if its library loads, the server's key is an EC or RSA key,
 * and no client certificate is needed. Otherwise it gives the JDK's TLS, which is slow until it is
 * compiled, but also accepts a client's Ed25519 or P-521 key.
 */
public final class ServerTls extends JdkSSLEngineOptions {
  /** Vert.x would enable all that BoringSSL has. Those of TLS 1.3 are always on. */
  private static final Set<String> CIPHERS =
      ImmutableSet.of(
          "TLS_AES_128_GCM_SHA256",
          "TLS_AES_256_GCM_SHA384",
          "TLS_CHACHA20_POLY1305_SHA256",
          "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
          "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
          "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
          "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");

  private final BooleanSupplier needsClientCertificates;

  /** The supplier is asked for each connection, on any event loop. */
  public ServerTls(BooleanSupplier needsClientCertificates) {
    this.needsClientCertificates = needsClientCertificates;
    // A burst of writes brings a burst of handshakes, of up to milliseconds each.
    setUseWorkerThread(true);
  }

  @Override
  public SslContextFactory sslContextFactory() {
    SslContextFactory jdk = super.sslContextFactory();
    return OpenSsl.isAvailable() ? new BothFactories(jdk) : jdk;
  }

  @Override
  public JdkSSLEngineOptions copy() {
    return this;
  }

  private final class BothFactories implements SslContextFactory {
    private final SslContextFactory jdk;
    private final SslContextFactory boring =
        new OpenSSLEngineOptions()
            .setSessionCacheEnabled(false)
            .sslContextFactory()
            .enabledCipherSuites(CIPHERS);
    private boolean boringCanSign;

    BothFactories(SslContextFactory jdk) {
      this.jdk = jdk;
    }

    private SslContextFactory both(Consumer<SslContextFactory> setting) {
      setting.accept(jdk);
      setting.accept(boring);
      return this;
    }

    @Override
    public SslContextFactory useAlpn(boolean useAlpn) {
      return both(each -> each.useAlpn(useAlpn));
    }

    @Override
    public SslContextFactory applicationProtocols(List<String> protocols) {
      return both(each -> each.applicationProtocols(protocols));
    }

    @Override
    public SslContextFactory forServer(ClientAuth clientAuth) {
      jdk.forServer(clientAuth);
      // If it asked, an API server with a key that BoringSSL refuses would end the handshake.
      boring.forServer(ClientAuth.NONE);
      return this;
    }

    @Override
    public SslContextFactory enabledProtocols(Set<String> versions) {
      return both(each -> each.enabledProtocols(versions));
    }

    @Override
    public SslContextFactory trustManagerFactory(TrustManagerFactory trust) {
      return both(each -> each.trustManagerFactory(trust));
    }

    @Override
    public SslContextFactory keyMananagerFactory(KeyManagerFactory keys) {
      boringCanSign =
          keys.getKeyManagers()[0] instanceof X509KeyManager manager
              && (manager.getServerAliases("EC", null) != null
                  || manager.getServerAliases("RSA", null) != null);
      return both(each -> each.keyMananagerFactory(keys));
    }

    @Override
    public SslContext create() throws SSLException {
      return boringCanSign ? new EitherContext(jdk.create(), boring.create()) : jdk.create();
    }
  }

  private final class EitherContext extends SslContext {
    private final SslContext jdk;
    private final SslContext boring;

    EitherContext(SslContext jdk, SslContext boring) {
      this.jdk = jdk;
      this.boring = boring;
    }

    private SslContext chosen() {
      return needsClientCertificates.getAsBoolean() ? jdk : boring;
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator) {
      return chosen().newEngine(allocator);
    }

    @Override
    public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
      return chosen().newEngine(allocator, host, port);
    }

    @Override
    public boolean isClient() {
      return false;
    }

    @Override
    public List<String> cipherSuites() {
      return chosen().cipherSuites();
    }

    @Override
    @SuppressWarnings("deprecation")
    public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
      return chosen().applicationProtocolNegotiator();
    }

    @Override
    public SSLSessionContext sessionContext() {
      return chosen().sessionContext();
    }
  }
}
