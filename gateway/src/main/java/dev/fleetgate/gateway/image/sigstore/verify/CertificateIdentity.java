package dev.fleetgate.gateway.image.sigstore.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.signature.Identity;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.OtherName;

/** Whom a certificate names, in the fields that Fulcio uses. */
record CertificateIdentity(X509Certificate certificate) {
  private static final String ISSUER = Identity.FULCIO + 1;
  private static final String USER_NAME = Identity.FULCIO + 7;
  private static final String ISSUER_V2 = Identity.FULCIO + 8;

  boolean matches(Identity wanted, WorkLimit limit) {
    return !issuer().isEmpty()
        && wanted.issuer().matches(issuer(), limit)
        && subjects().stream().anyMatch(name -> wanted.subject().matches(name, limit))
        && wanted.extensions().entrySet().stream()
            .allMatch(each -> each.getValue().matches(extension(each.getKey()), limit));
  }

  String issuer() {
    String current = extension(ISSUER_V2);
    return current.isEmpty() ? raw(ISSUER) : current;
  }

  String subject() {
    return subjects().stream().findFirst().orElse("");
  }

  /** Those that cosign has names for. */
  MapValue extensions() {
    MapValue.Builder named = MapValue.builder();
    Identity.EXTENSIONS.keySet().stream()
        .sorted()
        .forEach(name -> named.putUnlessEmpty(name, extension(name)));
    return named.build();
  }

  private List<String> subjects() {
    byte[] extension = content("2.5.29.17");
    if (extension.length == 0) {
      return List.of();
    }
    List<String> names = new ArrayList<>();
    for (GeneralName name : GeneralNames.getInstance(extension).getNames()) {
      if (name.getName() instanceof ASN1String text) {
        names.add(text.getString());
      } else if (name.getTagNo() == GeneralName.otherName) {
        OtherName other = OtherName.getInstance(name.getName());
        if (other.getTypeID().getId().equals(USER_NAME)
            && other.getValue() instanceof ASN1String text) {
          names.add(text.getString());
        }
      }
    }
    return names;
  }

  /** Fulcio's first six extensions hold bare text, and the later ones a DER string. */
  private String extension(String name) {
    String id = Identity.EXTENSIONS.getOrDefault(name, name);
    if (Identity.EXTENSIONS.containsValue(id)) {
      return id.equals(ISSUER) ? issuer() : raw(id);
    }
    byte[] der = content(id);
    return der.length == 0 ? "" : ASN1UTF8String.getInstance(der).getString();
  }

  private String raw(String id) {
    return new String(content(id), UTF_8);
  }

  private byte[] content(String id) {
    byte[] wrapped = certificate.getExtensionValue(id);
    return wrapped == null ? new byte[0] : ASN1OctetString.getInstance(wrapped).getOctets();
  }
}
