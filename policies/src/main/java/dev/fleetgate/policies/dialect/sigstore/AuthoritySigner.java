package dev.fleetgate.policies.dialect.sigstore;

import com.google.common.base.Ascii;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads whom an authority trusts: its key or identities, its logs and its timestamps. */
final class AuthoritySigner {
  private static final String TRUST_ROOT = "trustRootRef";

  private AuthoritySigner() {}

  /** Reports the mistakes that show without the rest of the set. */
  static void check(Field authority, Manifest manifest) {
    authority.get("ctlog").keys("url", TRUST_ROOT).members().values().forEach(Field::string);
    authority.get("rfc3161timestamp").keys(TRUST_ROOT).get(TRUST_ROOT).string();
    if (authority.get("key").present()) {
      checkKey(authority.get("key"), manifest);
      return;
    }
    Field keyless =
        authority
            .get("keyless")
            .keys("url", "identities", "ca-cert", TRUST_ROOT, "insecureIgnoreSCT");
    keyless.get("url").string();
    keyless.get("insecureIgnoreSCT").flag();
    identities(keyless);
    Field certificate = keyless.get("ca-cert").keys("data", "kms", "secretRef", "hashAlgorithm");
    if (certificate.present() && !certificate.get("data").present()) {
      SigstoreDialect.refuse(
          certificate, manifest, "ca-cert", "the certificate must be in data, or in a TrustRoot");
    }
  }

  private static void checkKey(Field key, Manifest manifest) {
    key.keys("data", "secretRef", "kms", "hashAlgorithm");
    hash(key);
    Field secret = key.get("secretRef").keys("name", "namespace");
    if (key.get("kms").present()) {
      SigstoreDialect.refuse(
          key.get("kms"),
          manifest,
          "kms",
          "Fleetgate does not call a KMS; put the output of cosign public-key in data");
    } else if (key.get("data").present() == secret.present()) {
      key.error("needs exactly one of data and secretRef");
    } else if (secret.present()) {
      secret.get("name").requiredString();
    } else {
      Signer signer = new Signer.Key(key.get("data").string());
      Verifier.of(signer).build().problem().ifPresent(key.get("data")::error);
    }
  }

  private static Verifier.Hash hash(Field key) {
    Field field = key.get("hashAlgorithm");
    String name = Ascii.toUpperCase(field.string().strip());
    if (!name.isEmpty() && !name.matches("SHA(224|256|384|512)")) {
      field.error("must be sha224, sha256, sha384 or sha512");
      return Verifier.Hash.DEFAULT;
    }
    return name.isEmpty() ? Verifier.Hash.DEFAULT : Verifier.Hash.valueOf(name);
  }

  private static List<Identity> identities(Field keyless) {
    return keyless.get("identities").nonEmptyList().stream()
        .map(item -> item.keys("issuer", "issuerRegExp", "subject", "subjectRegExp"))
        .map(item -> new Identity(textMatch(item, "issuer"), textMatch(item, "subject")))
        .toList();
  }

  private static TextMatch textMatch(Field identity, String key) {
    String exact = identity.get(key).string();
    String regex = identity.get(key + "RegExp").string();
    if (exact.isEmpty() == regex.isEmpty()) {
      identity.error("needs exactly one of " + key + " and " + key + "RegExp");
    }
    return regex.isEmpty() ? TextMatch.exact(exact) : TextMatch.regex(regex);
  }

  /** For a signature. */
  static Verifier.Builder verifier(Field authority, boolean everyMatch, LinkContext context) {
    SigstoreEnvironment environment = SigstoreEnvironment.of(context);
    boolean bundle = authority.get("signatureFormat").string().equals("bundle");
    Verifier.Formats legacy =
        environment.config().referrers()
            ? Verifier.Formats.LEGACY_AND_REFERRERS
            : Verifier.Formats.LEGACY;
    Trust trust = trust(authority, bundle, environment);
    if (trust.namesTufRepository() && !context.tenant().isEmpty()) {
      authority.error("a tenant's policy cannot use a TrustRoot with remote; use sigstoreKeys");
    }
    return Verifier.of(signer(authority, environment, context))
        .trust(trust)
        .hash(hash(authority.get("key")))
        .formats(bundle ? Verifier.Formats.BUNDLE : legacy)
        .claim(new Claim.Signature(bundle, everyMatch));
  }

  private static Signer signer(
      Field authority, SigstoreEnvironment environment, LinkContext context) {
    Field secret = authority.get("key").get("secretRef");
    if (authority.get("keyless").present()) {
      return new Signer.Keyless(identities(authority.get("keyless")));
    } else if (!secret.present()) {
      return new Signer.Key(authority.get("key").get("data").string());
    }
    String written = secret.get("namespace").string();
    String namespace = written.isEmpty() ? environment.config().namespace() : written;
    if (!context.tenant().isEmpty() && !NameGlob.anyMatches(context.tenant(), namespace)) {
      secret.error("namespace \"" + namespace + "\" is outside the tenant's namespaces");
    }
    return new Signer.SecretKey(namespace, secret.get("name").string(), "");
  }

  private static Trust trust(Field authority, boolean bundle, SigstoreEnvironment environment) {
    Field timestampRoot = authority.get("rfc3161timestamp").get(TRUST_ROOT);
    TrustSource timestamps =
        authority.get("rfc3161timestamp").present()
            ? environment.trust(timestampRoot, TrustRootSpec.Service.TIMESTAMPS)
            : null;
    // A timestamp takes the log's place.
    TrustSource logs = timestamps == null ? logs(authority, bundle, environment) : null;
    Field keyless = authority.get("keyless");
    if (!keyless.present()) {
      return new Trust(TrustSource.CONFIGURED, logs, null, timestamps);
    }
    Field root = keyless.get(TRUST_ROOT);
    String ownAuthority = keyless.get("ca-cert").get("data").string();
    return new Trust(
        ownAuthority.isEmpty()
            ? environment.trust(root, TrustRootSpec.Service.AUTHORITIES)
            : new TrustSource.Inline(ownAuthority),
        logs,
        keyless.get("insecureIgnoreSCT").flag()
            ? null
            : environment.trust(root, TrustRootSpec.Service.CERTIFICATE_LOGS),
        timestamps);
  }

  /** Without {@code ctlog}, a key needs no log, and nor does a private CA in the legacy format. */
  private static @Nullable TrustSource logs(
      Field authority, boolean bundle, SigstoreEnvironment environment) {
    Field log = authority.get("ctlog");
    Field keyless = authority.get("keyless");
    Field ofKeyless = keyless.get(TRUST_ROOT);
    if (!log.get(TRUST_ROOT).string().isEmpty()) {
      return environment.trust(log.get(TRUST_ROOT), TrustRootSpec.Service.LOGS);
    } else if (keyless.present() && (bundle || ofKeyless.string().isEmpty())) {
      return environment.trust(ofKeyless, TrustRootSpec.Service.LOGS);
    }
    return log.get("url").string().isEmpty() ? null : TrustSource.CONFIGURED;
  }
}
