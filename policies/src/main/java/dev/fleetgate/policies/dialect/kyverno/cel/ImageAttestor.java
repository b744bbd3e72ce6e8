package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.io.BaseEncoding;
import dev.fleetgate.policies.dialect.kyverno.image.Attestor;
import dev.fleetgate.policies.dialect.kyverno.image.CosignSettings;
import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.kyverno.image.RegistryCredentials;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An item of an ImageValidatingPolicy's {@code attestors}. */
final class ImageAttestor {
  /** As in cosign, any attestation in a bundle also counts as a signature. */
  static final Claim SIGNATURE = new Claim.Signature(true);

  private static final ExpressionKind TEXT = ExpressionKind.returning("string", "dyn");

  /** PEM text that is written out, or else computed. */
  private record PemSource(String written, @Nullable Expression expression) {
    static PemSource read(Field holder, String key, Expressions expressions) {
      Field source = holder.get("expression");
      return new PemSource(
          holder.get(key).string(),
          source.string().isEmpty() ? null : expressions.compile(source, TEXT).orElse(null));
    }

    String text(Function<Expression, String> evaluate) {
      return expression == null ? written : evaluate.apply(expression);
    }
  }

  private record Built(Signer signer, Attestor attestor) {}

  private final Value cosign;
  private final PemSource key;
  private final PemSource certificate;
  private final PemSource chain;
  private final List<RegistryAccess.PullSecret> pullSecrets;

  /** Null if an expression gives it. */
  private @Nullable Signer fixed;

  /** By claim, of which a policy has few. A computed key is mostly the same as the one before. */
  private final Map<Claim, Built> latest = new ConcurrentHashMap<>();

  /** An unknown key is an error, since a misspelt one would change who may sign. */
  ImageAttestor(Field item, Manifest policy, String namespace, Expressions expressions) {
    Field field = item.strict().keys("name", "cosign", "notary").get("cosign");
    field.keys("key", "keyless", "certificate", "source", "ctlog", "tuf", "annotations");
    Field ofKey = field.get("key").keys("data", "kms", "hashAlgorithm", "expression");
    Field pair = field.get("certificate").keys("cert", "certChain");
    Field source = field.get("source").keys("repository", "PullSecrets", "tagPrefix");
    this.cosign = field.value();
    this.key = PemSource.read(ofKey, "data", expressions);
    this.certificate = readPem(pair.get("cert"), expressions);
    this.chain = readPem(pair.get("certChain"), expressions);
    this.pullSecrets =
        source.get("PullSecrets").list().stream()
            .map(each -> RegistryCredentials.readSecret(each.keys("name").get("name"), namespace))
            .toList();
    checkTypes(field);
    String kms = ofKey.get("kms").string();
    if (item.get("notary").present()) {
      CelRefusals.refuse(policy, item.get("notary"), "Notary", CosignSettings.NO_NOTARY);
    } else if (!kms.isEmpty() && !CosignSettings.isInSecret(kms)) {
      CelRefusals.refuse(policy, ofKey.get("kms"), "KMS keys", CosignSettings.NO_KMS);
    } else if (Stream.of(ofKey, pair, field.get("keyless")).filter(Field::present).count() != 1) {
      field.error("needs exactly one of key, keyless and certificate");
    } else {
      checkSigner(field, namespace);
    }
  }

  private static PemSource readPem(Field field, Expressions expressions) {
    return PemSource.read(field.keys("value", "expression"), "value", expressions);
  }

  private static void checkTypes(Field cosign) {
    cosign.get("key").get("hashAlgorithm").oneOf(CosignSettings.HASHES);
    cosign.get("annotations").members().values().forEach(Field::string);
    Field keyless = cosign.get("keyless").keys("identities", "roots");
    for (Field identity : keyless.get("identities").list()) {
      identity.keys("issuer", "subject", "issuerRegExp", "subjectRegExp");
      identity.members().values().forEach(Field::string);
    }
    Field logs = cosign.get("ctlog");
    logs.keys(
        "url",
        "rekorPubKey",
        "ctLogPubKey",
        "tsaCertChain",
        "insecureIgnoreTlog",
        "insecureIgnoreSCT");
    logs.get("insecureIgnoreTlog").flag();
    logs.get("insecureIgnoreSCT").flag();
    Field root = cosign.get("tuf").keys("mirror", "root").get("root").keys("path", "data");
    Stream.of(
            keyless.get("roots"),
            logs.get("rekorPubKey"),
            logs.get("ctLogPubKey"),
            logs.get("tsaCertChain"),
            root.get("path"),
            root.get("data"),
            cosign.get("tuf").get("mirror"),
            cosign.get("source").get("repository"),
            cosign.get("source").get("tagPrefix"))
        .forEach(Field::string);
  }

  private void checkSigner(Field field, String namespace) {
    try {
      String kms = cosign.at("key").at("kms").text();
      if (!kms.isEmpty()) {
        fixed = CosignSettings.secretKey(kms, namespace);
      } else if (!cosign.at("keyless").isNull()) {
        fixed = keyless();
      } else if (Stream.of(key, certificate, chain).allMatch(each -> each.expression == null)) {
        fixed = signer(Expression::source);
      }
      // A computed key cannot be checked yet, but the other settings can.
      Signer signer = requireNonNullElse(fixed, new Signer.SecretKey("any", "any", ""));
      build(signer, SIGNATURE).verifier().problem().ifPresent(field::error);
    } catch (ImageException mistake) {
      field.error(String.valueOf(mistake.getMessage()));
    }
  }

  /** As in cosign, a regular expression takes the place of the plain text. */
  private Signer keyless() {
    BiFunction<Value, String, TextMatch> match =
        (identity, name) ->
            identity.at(name + "RegExp").text().isEmpty()
                ? TextMatch.exact(identity.at(name).text())
                : TextMatch.regex(identity.at(name + "RegExp").text());
    return new Signer.Keyless(
        cosign.at("keyless").at("identities").items().stream()
            .map(each -> new Identity(match.apply(each, "issuer"), match.apply(each, "subject")))
            .toList());
  }

  private Signer signer(Function<Expression, String> evaluate) {
    if (!cosign.at("key").isNull()) {
      return new Signer.Key(key.text(evaluate));
    }
    String leaf = certificate.text(evaluate);
    if (leaf.isEmpty() && certificate.expression != null) {
      throw new ImageException("the expression for an attestor's certificate gave no text");
    }
    return CosignSettings.ofCertificate(leaf, chain.text(evaluate));
  }

  /** Throws {@link ImageException}, and what {@code evaluate} throws. */
  Attestor of(Claim claim, Function<Expression, String> evaluate) {
    Signer signer = fixed != null ? fixed : signer(evaluate);
    Built known = latest.get(claim);
    if (known == null || !known.signer.equals(signer)) {
      known = new Built(signer, build(signer, claim));
      latest.put(claim, known);
    }
    return known.attestor;
  }

  private Attestor build(Signer signer, Claim claim) {
    Value source = cosign.at("source");
    return Attestor.of(
        Verifier.of(signer)
            .trust(trust(signer instanceof Signer.Keyless))
            .claim(claim)
            .hash(CosignSettings.hash(cosign.at("key").at("hashAlgorithm").text()))
            .annotations(CosignSettings.texts(cosign.at("annotations")))
            .tagPrefix(source.at("tagPrefix").text())
            .build(),
        source.at("repository").text());
  }

  /** It names the TUF repository only for what is taken from there. */
  private Trust trust(boolean keyless) {
    Value logs = cosign.at("ctlog");
    TrustSource root = trustedRoot();
    return new Trust(
        keyless
            ? CosignSettings.inlineOr(cosign.at("keyless").at("roots"), root)
            : TrustSource.CONFIGURED,
        logs.at("insecureIgnoreTlog") == BoolValue.TRUE
            ? null
            : CosignSettings.inlineOr(logs.at("rekorPubKey"), root),
        logs.at("insecureIgnoreSCT") == BoolValue.TRUE || !cosign.at("key").isNull()
            ? null
            : CosignSettings.inlineOr(logs.at("ctLogPubKey"), root),
        CosignSettings.timestamps(logs.at("tsaCertChain")));
  }

  private TrustSource trustedRoot() {
    Value tuf = cosign.at("tuf");
    if (tuf.at("mirror").text().isEmpty()) {
      return TrustSource.CONFIGURED;
    }
    String root = tuf.at("root").at("path").text();
    String data = CharMatcher.whitespace().removeFrom(tuf.at("root").at("data").text());
    if (root.isEmpty() && !BaseEncoding.base64().canDecode(data)) {
      throw new ImageException("tuf.root.data is not in base64");
    }
    return new TrustSource.Tuf(
        tuf.at("mirror").text(),
        root.isEmpty() ? new String(BaseEncoding.base64().decode(data), UTF_8) : root,
        TrustSource.Tuf.DEFAULT_TARGET);
  }

  List<RegistryAccess.PullSecret> pullSecrets() {
    return pullSecrets;
  }

  Requirements requirements(ImageReader reader) {
    RegistryAccess access = reader.with(pullSecrets).access();
    return fixed == null ? access.requirements() : ImageVerification.requirements(access, fixed);
  }
}
