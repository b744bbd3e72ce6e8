package dev.fleetgate.gateway.image;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.PemText;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verifier;
import dev.fleetgate.registry.Lookup;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Answers for {@code fleetgate test}, from the {@code ImageFacts} objects among a case's inventory.
 * They state who signed an image, so no signature is computed.
 */
public final class StatedImages {
  public static final ObjectType TYPE = new ObjectType("fleetgate.dev/v1alpha1", "ImageFacts");

  /** Why a fact about any other image is unavailable. The image follows. */
  public static final String NOT_STATED =
      "a test calls no registry, and no ImageFacts object states ";

  private static final Set<String> KEYS =
      Set.of("image", "digest", "index", "manifest", "config", "signatures", "attestations");
  private static final Set<String> OF_SIGNATURE =
      Set.of("key", "secret", "certificate", "issuer", "subject", "extensions", "annotations");
  private static final Set<String> OF_ATTESTATION =
      Sets.union(OF_SIGNATURE, Set.of("type", "predicate"));

  private record Stated(ImageReference name, String digest, Value spec) {}

  private StatedImages() {}

  public static Lookup<Value> digest(TagDigest key, List<MapValue> inventory) {
    return answer(
        key.image(),
        inventory,
        image -> image.name.equals(key.image()),
        image -> new StringValue(image.digest));
  }

  public static Lookup<Value> manifest(ImageManifest key, List<MapValue> inventory) {
    return answer(
        key.image(),
        inventory,
        image -> isAt(image, key.image()) || hasChild(image, key.image()),
        image ->
            image.spec.at("index") instanceof MapValue index && isAt(image, key.image())
                ? new ImageManifest.Content(index, null).encode()
                : new ImageManifest.Content(map(image.spec, "manifest"), map(image.spec, "config"))
                    .encode());
  }

  public static Lookup<Value> verification(ImageVerification key, List<MapValue> inventory) {
    return answer(
        key.image(),
        inventory,
        image -> isAt(image, key.image()),
        image -> verify(image, key.verifier()).value());
  }

  private static Lookup<Value> answer(
      ImageReference asked,
      List<MapValue> inventory,
      Predicate<Stated> wanted,
      Function<Stated, Value> value) {
    try {
      return inventory.stream()
          .filter(object -> ObjectType.of(object).equals(TYPE))
          .map(object -> read(object.at("spec")))
          .filter(wanted)
          .findFirst()
          .<Lookup<Value>>map(image -> new Lookup.Found<>(value.apply(image)))
          .orElseGet(() -> new Lookup.Unavailable<>(NOT_STATED + asked));
    } catch (IllegalArgumentException mistake) {
      return new Lookup.Unavailable<>("an ImageFacts object is invalid: " + mistake.getMessage());
    }
  }

  private static Stated read(Value spec) {
    checkKeys(spec, KEYS);
    spec.at("signatures").items().forEach(each -> checkKeys(each, OF_SIGNATURE));
    spec.at("attestations").items().forEach(each -> checkKeys(each, OF_ATTESTATION));
    ImageReference name =
        ImageReference.parse(spec.at("image").text())
            .orElseThrow(() -> new IllegalArgumentException("spec.image names no image"));
    String digest = name.hasDigest() ? name.digest() : spec.at("digest").text();
    if (digest.isEmpty()) {
      digest = "sha256:" + Hashing.sha256().hashString(name.toString(), UTF_8);
    }
    checkArgument(ImageReference.isDigest(digest), "spec.digest is no digest");
    return new Stated(name, digest, spec);
  }

  private static void checkKeys(Value value, Set<String> known) {
    if (!(value instanceof MapValue map)) {
      throw new IllegalArgumentException("its spec and each signer must be a mapping");
    }
    for (String key : map.keys()) {
      checkArgument(known.contains(key), "unknown key \"%s\"%s", key, Spelling.suggest(key, known));
    }
  }

  private static MapValue map(Value holder, String key) {
    return holder.at(key) instanceof MapValue map ? map : MapValue.EMPTY;
  }

  private static boolean isAt(Stated image, ImageReference byDigest) {
    return image.name.withDigest(image.digest).equals(byDigest);
  }

  private static boolean hasChild(Stated image, ImageReference byDigest) {
    return image.name.name().equals(byDigest.name())
        && image.spec.at("index").at("manifests").items().stream()
            .anyMatch(child -> child.at("digest").text().equals(byDigest.digest()));
  }

  private static Verification verify(Stated image, Verifier verifier) {
    List<Value> candidates =
        verifier.claim() instanceof Claim.Attestation wanted
            ? image.spec.at("attestations").items().stream()
                .filter(
                    each ->
                        wanted.predicateType().isEmpty()
                            || wanted.predicateType().equals(each.at("type").text()))
                .toList()
            : image.spec.at("signatures").items();
    Optional<String> problem = verifier.problem();
    if (problem.isPresent()) {
      return Verification.rejected("no matching signatures: " + problem.get());
    } else if (candidates.isEmpty()) {
      return Verification.unsigned("no signatures found");
    }
    List<Verification.Signed> signed =
        candidates.stream()
            .filter(each -> isBy(verifier.signer(), each))
            .filter(
                each ->
                    verifier.annotations().entrySet().stream()
                        .allMatch(
                            one ->
                                each.at("annotations")
                                    .at(one.getKey())
                                    .text()
                                    .equals(one.getValue())))
            .map(each -> signed(image, each))
            .toList();
    return signed.isEmpty()
        ? Verification.rejected(
            "no matching signatures: none that is stated has this signer and these annotations")
        : Verification.verified(signed);
  }

  private static boolean isBy(Signer signer, Value stated) {
    String key = stated.at("key").text();
    String certificate = stated.at("certificate").text();
    if (signer instanceof Signer.Key wanted) {
      return !key.isEmpty()
          && !Collections.disjoint(PemText.publicKeys(wanted.pem()), PemText.publicKeys(key));
    } else if (signer instanceof Signer.SecretKey wanted) {
      return stated.at("secret").text().equals(wanted.namespace() + "/" + wanted.name());
    } else if (signer instanceof Signer.Keyless wanted) {
      return wanted.identities().stream().anyMatch(identity -> has(identity, stated));
    }
    String wanted =
        signer instanceof Signer.Certificate leaf
            ? leaf.pem()
            : ((Signer.IssuedBy) signer).authorities();
    return !certificate.isEmpty()
        && !Collections.disjoint(PemText.certificates(wanted), PemText.certificates(certificate));
  }

  private static boolean has(Identity identity, Value stated) {
    BiPredicate<TextMatch, Value> matches =
        (match, text) -> !text.isNull() && match.matches(text.text(), steps -> {});
    return matches.test(identity.issuer(), stated.at("issuer"))
        && matches.test(identity.subject(), stated.at("subject"))
        && identity.extensions().entrySet().stream()
            .allMatch(
                one -> matches.test(one.getValue(), stated.at("extensions").at(one.getKey())));
  }

  private static Verification.Signed signed(Stated image, Value stated) {
    List<String> digest = Splitter.on(':').splitToList(image.digest);
    MapValue subject =
        MapValue.builder()
            .put("name", image.name.name())
            .put("digest", MapValue.builder().put(digest.get(0), digest.get(1)).build())
            .build();
    MapValue statement =
        MapValue.builder()
            .put("_type", "https://in-toto.io/Statement/v1")
            .put("subject", ListValue.of(subject))
            .put("predicateType", stated.at("type").text())
            .put("predicate", stated.at("predicate"))
            .build();
    String hash = Hashing.sha256().hashBytes(Json.bytes(stated)).toString();
    return new Verification.Signed(
        MapValue.builder()
            .put("id", "sha256:" + hash)
            .put("signatureId", hash)
            .put("subject", stated.at("subject").text())
            .put("issuer", stated.at("issuer").text())
            .put("extensions", map(stated, "extensions"))
            .put("predicateType", stated.at("type").text())
            .put("statement", statement)
            .build());
  }
}
