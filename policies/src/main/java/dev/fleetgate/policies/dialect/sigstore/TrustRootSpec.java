package dev.fleetgate.policies.dialect.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A TrustRoot: the certificates and keys of a Sigstore instance, for each service that it has. */
record TrustRootSpec(String name, Map<Service, TrustSource> sources) implements PolicyPart.Setting {
  static final String KIND = "TrustRoot";

  enum Service {
    AUTHORITIES("certificateAuthorities"),
    LOGS("tLogs"),
    CERTIFICATE_LOGS("ctLogs"),
    TIMESTAMPS("timestampAuthorities");

    private final String key;

    Service(String key) {
      this.key = key;
    }

    String key() {
      return key;
    }
  }

  static TrustRootSpec read(Manifest manifest) {
    Field spec = manifest.root().get("spec").keys("sigstoreKeys", "remote", "repository");
    Field keys = spec.get("sigstoreKeys");
    Map<Service, TrustSource> sources = new EnumMap<>(Service.class);
    if (spec.get("repository").present()) {
      SigstoreDialect.refuse(
          spec.get("repository"),
          manifest,
          "repository",
          "Fleetgate does not unpack a TUF repository; use sigstoreKeys or remote");
    } else if (keys.present() == spec.get("remote").present()) {
      spec.error("needs exactly one of sigstoreKeys and remote");
    } else if (keys.present()) {
      keys.keys(Stream.of(Service.values()).map(Service::key).toArray(String[]::new));
      for (Service service : Service.values()) {
        List<String> pems =
            keys.get(service.key).list().stream().map(item -> pemOf(item, service)).toList();
        if (!pems.isEmpty()) {
          sources.put(service, new TrustSource.Inline(String.join("\n", pems)));
        }
      }
    } else {
      TrustSource remote = remote(spec.get("remote"), manifest);
      Stream.of(Service.values()).forEach(service -> sources.put(service, remote));
    }
    return new TrustRootSpec(manifest.name(), Map.copyOf(sources));
  }

  private static String pemOf(Field item, Service service) {
    boolean log = service == Service.LOGS || service == Service.CERTIFICATE_LOGS;
    Field field =
        log
            ? item.keys("baseURL", "hashAlgorithm", "publicKey").get("publicKey")
            : item.keys("subject", "uri", "certChain").get("certChain");
    String pem = decoded(field);
    if (!pem.isEmpty()) {
      Signer signer = log ? new Signer.Key(pem) : new Signer.IssuedBy(pem);
      Verifier.of(signer).build().problem().ifPresent(field::error);
    }
    return pem;
  }

  private static TrustSource remote(Field remote, Manifest manifest) {
    remote.keys("root", "mirror", "targets", "trustedRootTarget");
    if (!List.of("", "targets").contains(remote.get("targets").string())) {
      SigstoreDialect.refuse(
          remote.get("targets"), manifest, "targets", "the targets must be in the folder targets");
    }
    String mirror = remote.get("mirror").requiredString();
    if (!mirror.isBlank() && !mirror.matches("(https?|file)://.+")) {
      remote.get("mirror").error("must be an https, http or file URL");
    }
    String root = decoded(remote.get("root")).strip();
    // Any other text would be taken for the path of a file.
    if (!root.isEmpty() && !root.startsWith("{")) {
      remote.get("root").error("must be the base64 of a root.json");
    }
    String target = remote.get("trustedRootTarget").string();
    return new TrustSource.Tuf(
        mirror, root, target.isEmpty() ? TrustSource.Tuf.DEFAULT_TARGET : target);
  }

  private static String decoded(Field field) {
    try {
      String text = CharMatcher.whitespace().removeFrom(field.requiredString());
      return new String(Base64.getDecoder().decode(text), UTF_8);
    } catch (IllegalArgumentException notBase64) {
      field.error("must be in base64");
      return "";
    }
  }
}
