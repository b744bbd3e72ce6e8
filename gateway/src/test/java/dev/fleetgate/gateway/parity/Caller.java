package dev.fleetgate.gateway.parity;

import dev.fleetgate.registry.testbed.Response;
import dev.fleetgate.registry.testbed.User;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Calls an API server as one of its users. */
record Caller(User user, HttpClient client) {
  static Caller of(User user) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (InputStream pem = Files.newInputStream(user.controlPlane().certificateAuthority())) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        store.setCertificateEntry("authority-" + store.size(), each);
      }
    }
    TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
    managers.init(store);
    SSLContext trust = SSLContext.getInstance("TLS");
    trust.init(null, managers.getTrustManagers(), null);
    return new Caller(
        user,
        HttpClient.newBuilder().sslContext(trust).version(HttpClient.Version.HTTP_1_1).build());
  }

  Response send(Call call) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(user.controlPlane().url() + call.target()))
            .method(call.method(), HttpRequest.BodyPublishers.ofString(call.body()))
            .header("Authorization", "Bearer " + user.token())
            .header("Content-Type", call.contentType())
            .timeout(Duration.ofSeconds(60))
            .build();
    HttpResponse<String> response =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    return new Response(
        response.statusCode(), response.body(), response.headers().allValues("Warning"));
  }
}
