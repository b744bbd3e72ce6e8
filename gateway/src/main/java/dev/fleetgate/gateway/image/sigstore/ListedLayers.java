package dev.fleetgate.gateway.image.sigstore;

import com.google.common.collect.Lists;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.oci.OciDescriptor;
import dev.fleetgate.gateway.image.oci.OciManifest;
import dev.fleetgate.gateway.image.oci.RegistryClient;
import dev.fleetgate.gateway.image.sigstore.verify.Claims;
import dev.fleetgate.gateway.image.sigstore.verify.Layer;
import dev.fleetgate.gateway.support.Futures;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Verifier;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lists the layers in which a registry may hold what a verifier asks for. */
final class ListedLayers {
  private static final int MAX_REFERRERS = 128;
  private static final int OPENED_AT_ONCE = 4;
  private static final String BUNDLE = "application/vnd.dev.sigstore.bundle";
  private static final String BUNDLE_PREDICATE = "dev.sigstore.bundle.predicateType";
  private static final String SIMPLE_SIGNING = "application/vnd.dev.cosign.simplesigning.v1+json";
  private static final String COSIGN_ARTIFACT = "application/vnd.dev.cosign.artifact.sig.v1+json";

  /** A client without the referrers API may list a manifest under the type of its config. */
  private static final Set<String> UNTYPED =
      Set.of("", "application/vnd.oci.empty.v1+json", "application/vnd.oci.image.config.v1+json");

  record Listed(Layer.Kind kind, OciDescriptor blob) {
    Layer layer() {
      return new Layer(kind, blob.digest(), blob.json().at("annotations"));
    }
  }

  private final RegistryClient client;
  private final ImageReference location;
  private final Verifier verifier;
  private final Consumer<Throwable> failures;

  /** A read that fails is reported, and the others go on. */
  ListedLayers(
      RegistryClient client,
      ImageReference location,
      Verifier verifier,
      Consumer<Throwable> failures) {
    this.client = client;
    this.location = location;
    this.verifier = verifier;
    this.failures = failures;
  }

  /** Those under the legacy format's tag, the newest first. */
  Future<List<Listed>> tagged() {
    if (verifier.formats() == Verifier.Formats.BUNDLE) {
      return Future.succeededFuture(List.of());
    }
    boolean attested = verifier.claim() instanceof Claim.Attestation;
    String tag =
        verifier.tagPrefix() + location.digest().replace(':', '-') + (attested ? ".att" : ".sig");
    if (tag.length() > 128) {
      return Future.succeededFuture(List.of());
    }
    Layer.Kind kind = attested ? Layer.Kind.LEGACY_ATTESTATION : Layer.Kind.LEGACY_SIGNATURE;
    return open(
        location.withTag(tag),
        manifest ->
            Lists.reverse(manifest.layers()).stream()
                .filter(blob -> !attested || mayAdmit(blob.annotation("predicateType")))
                .map(blob -> new Listed(kind, blob)));
  }

  /** Those of the referrers, the smallest first, so that no SBOM stands before a signature. */
  Future<List<Listed>> referring() {
    if (verifier.formats() == Verifier.Formats.LEGACY
        || (!wantsBundles() && verifier.claim() instanceof Claim.Attestation)) {
      return Future.succeededFuture(List.of());
    }
    List<Listed> found = new ArrayList<>();
    return client
        .referrers(location)
        .compose(
            all ->
                Futures.inSequence(
                    Lists.partition(candidates(all), OPENED_AT_ONCE),
                    batch -> openAll(batch).map(found::addAll)))
        .onFailure(failures::accept)
        .otherwiseEmpty()
        .map(
            unused ->
                found.stream().sorted(Comparator.comparingLong(each -> each.blob.size())).toList());
  }

  private List<OciDescriptor> candidates(List<OciDescriptor> referrers) {
    String wanted = wantsBundles() ? BUNDLE : COSIGN_ARTIFACT;
    List<OciDescriptor> candidates =
        Lists.reverse(referrers).stream()
            .filter(
                each ->
                    UNTYPED.contains(each.artifactType()) || each.artifactType().startsWith(wanted))
            .filter(each -> mayAdmit(each.annotation(BUNDLE_PREDICATE)))
            .toList();
    if (candidates.size() > MAX_REFERRERS) {
      failures.accept(
          new RemoteFailure(
              RemoteFailure.Reason.TOO_LARGE,
              "the image has more than " + MAX_REFERRERS + " referrers that could be signatures"));
      return candidates.subList(0, MAX_REFERRERS);
    }
    return candidates;
  }

  private Future<List<Listed>> openAll(List<OciDescriptor> referrers) {
    List<Future<List<Listed>>> opened =
        referrers.stream()
            .map(each -> open(location.withDigest(each.digest()), this::layersOfReferrer))
            .toList();
    return Future.all(opened)
        .map(unused -> opened.stream().flatMap(each -> each.result().stream()).toList());
  }

  private Stream<Listed> layersOfReferrer(OciManifest manifest) {
    if (wantsBundles()) {
      String type = manifest.json().at("annotations").at(BUNDLE_PREDICATE).text();
      return manifest.layers().stream()
          .filter(blob -> blob.mediaType().startsWith(BUNDLE) && mayAdmit(type))
          .map(blob -> new Listed(Layer.Kind.BUNDLE, blob));
    }
    return manifest.layers().stream()
        .filter(blob -> blob.mediaType().equals(SIMPLE_SIGNING))
        .map(blob -> new Listed(Layer.Kind.LEGACY_SIGNATURE, blob));
  }

  private Future<List<Listed>> open(
      ImageReference manifest, Function<OciManifest, Stream<Listed>> layers) {
    return client
        .manifest(manifest)
        .map(found -> found.stream().flatMap(layers).toList())
        .onFailure(failures::accept)
        .otherwise(List.of());
  }

  private boolean wantsBundles() {
    return verifier.formats() != Verifier.Formats.LEGACY_AND_REFERRERS;
  }

  /** An annotation is not signed, so it only saves a download. One that is no URI says nothing. */
  private boolean mayAdmit(String statedType) {
    return !statedType.contains("://") || Claims.admits(verifier.claim(), statedType);
  }
}
