package dev.fleetgate.policies.dialect.gatekeeper.externaldata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import com.google.common.net.InternetDomainName;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A Provider. It is no policy, but is linked like one, so that each set's are checked. */
public record ProviderSpec(ExternalProvider provider, Location location)
    implements PolicyPart.Standalone {
  public static final String KIND = "Provider";

  /** What Gatekeeper's mutators wait for a provider that has no timeout. */
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);

  private static final int MAX_PORT = 65_535;

  public static @Nullable ProviderSpec read(Manifest manifest) {
    Field spec = manifest.root().get("spec").keys("url", "timeout", "caBundle");
    URI url = url(spec.get("url"));
    String authorities = authorities(spec.get("caBundle"));
    int seconds = spec.get("timeout").integer(0, Integer.MAX_VALUE, 0);
    Duration timeout =
        seconds == 0
            ? DEFAULT_TIMEOUT
            : Comparators.min(Duration.ofSeconds(seconds), ExternalProvider.MAX_TIMEOUT);
    return url == null
        ? null
        : new ProviderSpec(
            new ExternalProvider(manifest.name(), url, authorities, timeout, ""),
            spec.get("url").location());
  }

  private static @Nullable URI url(Field field) {
    String text = field.requiredString();
    try {
      URI url = new URI(text);
      if ("https".equalsIgnoreCase(url.getScheme())
          && url.getHost() != null
          && url.getUserInfo() == null
          && url.getPort() != 0
          && url.getPort() <= MAX_PORT) {
        return url;
      }
    } catch (URISyntaxException malformed) {
      // Reported below, without the text, which may hold a password.
    }
    if (!text.isBlank()) {
      field.error(
          "must be an https URL without a user, such as https://images.security:8090/check");
    }
    return null;
  }

  private static String authorities(Field field) {
    String text = CharMatcher.whitespace().removeFrom(field.requiredString());
    if (text.isEmpty()) {
      return "";
    }
    try {
      byte[] bytes = Base64.getDecoder().decode(text);
      String pem = new String(bytes, UTF_8);
      CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(bytes));
      if (pem.contains("-----BEGIN ")) {
        return pem;
      }
    } catch (IllegalArgumentException | CertificateException malformed) {
      // Reported below.
    }
    field.error("must be the base64 of the provider's CA certificates in PEM");
    return "";
  }

  @Override
  public Optional<Policy> link(LinkContext linkage) {
    String name = provider.name();
    if (!ProviderAddresses.of(this, linkage).isEmpty()
        || linkage.purpose() == LinkContext.Purpose.TEST) {
      return Optional.empty();
    }
    if (!linkage.tenant().isEmpty()) {
      linkage
          .problems()
          .error(
              location,
              "a tenant's Provider \"%s\" needs an address in its policy set's %s"
                  .formatted(name, ProviderAddresses.KEY));
    } else if (namesService(provider.authority().getHost())) {
      linkage
          .problems()
          .warn(
              location,
              ("the host of Provider \"%s\" looks like a Service's name, which resolves only inside"
                      + " its cluster; give the gateway an address in the policy set's %s")
                  .formatted(name, ProviderAddresses.KEY));
    }
    return Optional.empty();
  }

  /** Whether it is NAME, NAME.NAMESPACE or a longer name in a cluster's DNS. */
  private static boolean namesService(String host) {
    if (!InternetDomainName.isValid(host)) {
      return false;
    }
    InternetDomainName name = InternetDomainName.from(host);
    List<String> labels = name.parts();
    return labels.size() > 2
        ? labels.subList(2, labels.size()).contains("svc")
        : !name.hasRegistrySuffix() && !labels.contains("localhost");
  }
}
