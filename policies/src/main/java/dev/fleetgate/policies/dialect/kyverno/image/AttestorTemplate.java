package dev.fleetgate.policies.dialect.kyverno.image;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An item of {@code entries}, which can have variables and can hold several keys. */
final class AttestorTemplate {
  private static final String END_OF_KEY = "-----END PUBLIC KEY-----";

  /**
   * What holds for all the attestors of a list.
   *
   * @param type of the attestation that they must have made; null if they must sign the image
   * @param entry the item of {@code verifyImages}, which gives defaults
   */
  record Scope(Field entry, String policyNamespace, @Nullable String type, boolean withStatement) {}

  private record Built(Value settings, List<Attestor> attestors) {}

  private final String kind;
  private final VariableTemplate settings;
  private final String policyNamespace;
  private final boolean namesSecret;
  private final Verifier.Formats formats;
  private final boolean cached;
  private final boolean attests;
  private final boolean withStatement;

  /** Substituted settings are mostly the same as for the request before. */
  private volatile @Nullable Built latest;

  /** {@code kind} is the key of {@code item} that holds the signer. */
  AttestorTemplate(Field item, String kind, Scope scope) {
    Value entry = scope.entry().value();
    Value own = item.value();
    Value signer = own.at(kind);
    String key = keyOf(signer);
    this.kind = kind;
    this.settings =
        VariableTemplate.compile(
            MapValue.builder()
                .put("signer", signer)
                .put("key", key)
                .put("annotations", inherited("annotations", own, entry))
                .put("repository", inherited("repository", own, entry))
                .put("hash", hashOf(signer, own))
                .put("type", requireNonNullElse(scope.type(), ""))
                .build());
    this.policyNamespace = scope.policyNamespace();
    this.namesSecret = CosignSettings.isInSecret(key);
    this.formats = formatsOf(entry);
    this.cached = DigestRule.onUnlessFalse(scope.entry().get("useCache"));
    this.attests = scope.type() != null;
    this.withStatement = scope.withStatement();
  }

  private static String keyOf(Value signer) {
    Value secret = signer.at("secret");
    if (!signer.at("publicKeys").text().isEmpty()) {
      return signer.at("publicKeys").text();
    }
    return secret.isNull()
        ? signer.at("kms").text()
        : CosignSettings.IN_SECRET + secret.at("namespace").text() + "/" + secret.at("name").text();
  }

  private static Value inherited(String key, Value own, Value outer) {
    return own.at(key).isNull() ? outer.at(key) : own.at(key);
  }

  /** Kyverno's CRD fills in sha256 at both places. */
  private static String hashOf(Value signer, Value item) {
    String inner = signer.at("signatureAlgorithm").text();
    return inner.isEmpty() || inner.equals("sha256") ? item.at("signatureAlgorithm").text() : inner;
  }

  private static Verifier.Formats formatsOf(Value entry) {
    if (entry.at("type").text().equals("SigstoreBundle")) {
      return Verifier.Formats.BUNDLE;
    }
    return entry.at("cosignOCI11") == BoolValue.TRUE
        ? Verifier.Formats.LEGACY_AND_REFERRERS
        : Verifier.Formats.BOTH;
  }

  String kind() {
    return kind;
  }

  VariableReads reads() {
    return settings.reads();
  }

  Requirements requirements() {
    if (!namesSecret) {
      return Requirements.NONE;
    }
    String url = settings.document().at("key").text().strip();
    List<String> parts =
        Splitter.on('/').limit(2).splitToList(url.substring(CosignSettings.IN_SECRET.length()));
    return Requirements.reading(
        Set.of(
            Read.ofProvidersSecret(
                parts.get(0).contains("{{") ? policyNamespace : parts.get(0),
                url.contains("{{") ? "" : parts.get(parts.size() - 1))));
  }

  /** Null if it has variables. Throws {@link ImageException}. */
  @Nullable List<Attestor> constant() {
    Value written = settings.constant();
    return written == null ? null : of(written);
  }

  /** One for each public key. Throws {@link ImageException} and {@link VariableException}. */
  List<Attestor> expand(RuleVariables variables) {
    Value substituted = settings.substitute(variables);
    if (settings.constant() == null) {
      // The price is the same whether or not it is at hand, so no verdict depends on that.
      variables.evaluation().steps().take(20 + substituted.at("key").text().length() / 16);
    }
    return of(substituted);
  }

  private List<Attestor> of(Value substituted) {
    Built known = latest;
    if (known == null || !known.settings.equals(substituted)) {
      List<Attestor> attestors =
          signers(substituted).stream().map(signer -> build(signer, substituted)).toList();
      known = new Built(substituted, attestors);
      latest = known;
    }
    return known.attestors;
  }

  private List<Signer> signers(Value substituted) {
    Value signer = substituted.at("signer");
    return switch (kind) {
      case "keys" -> keys(substituted.at("key").text());
      case "certificates" -> List.of(certificate(signer));
      default -> List.of(keyless(signer));
    };
  }

  /** Text that a variable brings in cannot name a Secret. */
  private List<Signer> keys(String text) {
    if (namesSecret) {
      return List.of(CosignSettings.secretKey(text, policyNamespace));
    } else if (CosignSettings.isKms(text)) {
      throw new ImageException(CosignSettings.NO_KMS);
    }
    List<String> parts = Splitter.on(END_OF_KEY).splitToList(text);
    return parts.size() <= 2
        ? List.of(new Signer.Key(text))
        : parts.subList(0, parts.size() - 1).stream()
            .<Signer>map(part -> new Signer.Key(part + END_OF_KEY))
            .toList();
  }

  /** An empty variable must not turn one certificate into all those of its CA. */
  private Signer certificate(Value signer) {
    String leaf = signer.at("cert").text();
    if (leaf.isEmpty() && !settings.document().at("signer").at("cert").text().isEmpty()) {
      throw new ImageException("the variable for an attestor's certificate gave no text");
    }
    return CosignSettings.ofCertificate(leaf, signer.at("certChain").text());
  }

  private Signer keyless(Value signer) {
    List<TextMatch> issuers = matches(signer, "issuer");
    List<TextMatch> subjects = matches(signer, "subject");
    Map<String, TextMatch> extensions =
        Maps.transformValues(
            CosignSettings.texts(signer.at("additionalExtensions")), TextMatch::wildcard);
    // What is written decides, so that an empty variable cannot drop the identity.
    Value written = settings.document().at("signer");
    if (!written.at("roots").text().isEmpty()
        && matches(written, "issuer").isEmpty()
        && matches(written, "subject").isEmpty()
        && extensions.isEmpty()) {
      return new Signer.IssuedBy(signer.at("roots").text());
    } else if (issuers.size() > 1) {
      throw new ImageException("a keyless attestor takes only one of issuer and issuerRegExp");
    } else if (issuers.isEmpty() || subjects.isEmpty()) {
      throw new ImageException(
          "a keyless attestor needs an issuer and a subject, or anyone could sign");
    }
    return new Signer.Keyless(
        subjects.stream().map(each -> new Identity(issuers.get(0), each, extensions)).toList());
  }

  private List<TextMatch> matches(Value signer, String key) {
    String text = signer.at(key).text();
    return Stream.of(
            formats == Verifier.Formats.BUNDLE ? TextMatch.exact(text) : TextMatch.wildcard(text),
            TextMatch.regex(signer.at(key + "RegExp").text()))
        .filter(match -> !match.pattern().isEmpty())
        .toList();
  }

  private Attestor build(Signer signer, Value substituted) {
    String type = substituted.at("type").text();
    if (attests && type.isEmpty()) {
      throw new ImageException("missing type");
    }
    Verifier verifier =
        Verifier.of(signer)
            .trust(trustOf(substituted.at("signer")))
            .claim(
                attests
                    ? new Claim.Attestation(type, withStatement)
                    : new Claim.Signature(formats == Verifier.Formats.BUNDLE))
            .formats(formats)
            .hash(CosignSettings.hash(substituted.at("hash").text()))
            .annotations(CosignSettings.texts(substituted.at("annotations")))
            .cached(cached)
            .build();
    return Attestor.of(verifier, substituted.at("repository").text());
  }

  private static Trust trustOf(Value signer) {
    Value rekor = signer.at("rekor");
    Value ctlog = signer.at("ctlog");
    TrustSource configured = TrustSource.CONFIGURED;
    return new Trust(
        CosignSettings.inlineOr(signer.at("roots"), configured),
        rekor.at("ignoreTlog") == BoolValue.TRUE
            ? null
            : CosignSettings.inlineOr(rekor.at("pubkey"), configured),
        ctlog.at("ignoreSCT") == BoolValue.TRUE
            ? null
            : CosignSettings.inlineOr(ctlog.at("pubkey"), configured),
        CosignSettings.timestamps(ctlog.at("tsaCertChain")));
  }
}
