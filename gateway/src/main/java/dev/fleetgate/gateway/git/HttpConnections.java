package dev.fleetgate.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.registry.tls.Pem;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.HttpConnectionFactory;
import org.eclipse.jgit.transport.http.JDKHttpConnection;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP requests of one fetch. JGit never learns the token: it is added here, and only to
 * requests for the configured scheme, host and port, so it follows no redirect elsewhere.
 */
final class HttpConnections implements HttpConnectionFactory {
  private final URL origin;
  private final GitLimits limits;
  private final Deadline deadline;
  private final @Nullable String authorization;
  private final TrustManager @Nullable [] trust;

  HttpConnections(String url, GitRemote.Http login, GitLimits limits, Deadline deadline)
      throws IOException {
    this.origin = URI.create(url.replace(" ", "%20")).toURL();
    this.limits = limits;
    this.deadline = deadline;
    this.authorization = authorization(login);
    this.trust = login.caFile() == null ? null : trustOnly(login.caFile());
  }

  private static @Nullable String authorization(GitRemote.Http login) throws GitException {
    if (login.tokenFile() == null) {
      return null;
    }
    Path usernameFile = login.usernameFile();
    String user = usernameFile == null ? login.username() : CredentialFiles.text(usernameFile);
    String pair = user + ":" + CredentialFiles.text(login.tokenFile());
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  private static TrustManager[] trustOnly(Path caFile) throws IOException {
    try {
      KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
      roots.load(null, null);
      for (X509Certificate root : Pem.certificates(CredentialFiles.lines(caFile))) {
        roots.setCertificateEntry("ca-" + roots.size(), root);
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(roots);
      return factory.getTrustManagers();
    } catch (GeneralSecurityException error) {
      throw new GitException(caFile + " does not hold certificates in PEM");
    }
  }

  @Override
  public HttpConnection create(URL url) throws IOException {
    return create(url, Proxy.NO_PROXY);
  }

  @Override
  public HttpConnection create(URL url, @Nullable Proxy proxy) throws IOException {
    HttpConnection request = new Request(url, proxy == null ? Proxy.NO_PROXY : proxy);
    request.setInstanceFollowRedirects(false);
    if (authorization != null && isOrigin(url)) {
      request.setRequestProperty("Authorization", authorization);
    }
    if (trust != null && url.getProtocol().equals("https")) {
      try {
        request.configure(null, trust, null);
      } catch (GeneralSecurityException error) {
        throw new IOException(error);
      }
    }
    return request;
  }

  private boolean isOrigin(URL url) {
    return url.getProtocol().equals(origin.getProtocol())
        && url.getHost().equalsIgnoreCase(origin.getHost())
        && portOf(url) == portOf(origin);
  }

  private static int portOf(URL url) {
    return url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
  }

  private final class Request extends JDKHttpConnection {
    Request(URL url, Proxy proxy) throws IOException {
      super(url, proxy);
    }

    /** JGit would inflate an answer after its bytes were counted. Packs are compressed anyway. */
    @Override
    public void setRequestProperty(String name, String value) {
      super.setRequestProperty(name, name.equals("Accept-Encoding") ? "identity" : value);
    }

    @Override
    public int getResponseCode() throws IOException {
      int status = super.getResponseCode();
      if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN) {
        throw new GitException(whyRefused() + " (HTTP " + status + ")");
      }
      String type = String.valueOf(getContentType());
      // Git's older, "dumb" protocol cannot fetch a single commit.
      if (status == HTTP_OK && !type.startsWith("application/x-git-upload-pack-")) {
        throw new GitException("the answer is not that of a Git server; it may be a login page");
      }
      return status;
    }

    private String whyRefused() {
      if (authorization == null) {
        return "the server asks for a login; set tokenFile";
      }
      return isOrigin(getURL())
          ? "the server refused the token"
          : "the server redirects to %s, which gets no token; if you trust it, put it in url"
              .formatted(getURL().getHost() + ":" + portOf(getURL()));
    }

    @Override
    public InputStream getInputStream() throws IOException {
      return new LimitedStream(super.getInputStream(), limits, deadline);
    }
  }
}
