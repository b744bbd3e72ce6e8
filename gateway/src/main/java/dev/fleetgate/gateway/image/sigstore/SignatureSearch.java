package dev.fleetgate.gateway.image.sigstore;

import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.oci.RegistryClient;
import dev.fleetgate.gateway.image.sigstore.ListedLayers.Listed;
import dev.fleetgate.gateway.image.sigstore.verify.Layer;
import dev.fleetgate.gateway.image.sigstore.verify.LayerVerifier;
import dev.fleetgate.gateway.image.sigstore.verify.Rejection;
import dev.fleetgate.gateway.support.Futures;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verification.Signed;
import dev.fleetgate.policies.spi.signature.Verifier;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One verification: reads an image's signatures one at a time until one counts, or all of them if
 * the claim wants all.
 */
final class SignatureSearch {
  private static final int MAX_LAYERS = 256;
  private static final int MAX_REASONS = 3;
  private static final Duration MAX_WORK = Duration.ofSeconds(10);

  /** Runs a job off the event loops. */
  interface Worker {
    <T> Future<T> run(Callable<T> job);
  }

  private final RegistryClient client;
  private final ImageReference location;
  private final Verifier verifier;
  private final LayerVerifier layers;
  private final Worker worker;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final AtomicReference<@Nullable Throwable> mismatch = new AtomicReference<>();

  // The steps follow each other, so these need no lock.
  private final Map<List<String>, Signed> verified = new LinkedHashMap<>();
  private final Set<String> reasons = new LinkedHashSet<>();
  private int checked;
  private long workNanos;
  private String lastDigest = "";
  private Future<Optional<byte[]>> lastBlob = Future.succeededFuture(Optional.empty());

  SignatureSearch(
      RegistryClient client,
      ImageReference location,
      Verifier verifier,
      LayerVerifier layers,
      Worker worker) {
    this.client = client;
    this.location = location;
    this.verifier = verifier;
    this.layers = layers;
    this.worker = worker;
  }

  /** Fails if something that could have changed the answer was not read. */
  Future<Verification> run() {
    ListedLayers listed = new ListedLayers(client, location, verifier, this::failed);
    return listed
        .tagged()
        .compose(this::checkAll)
        .compose(
            unused ->
                isOver() ? Future.succeededFuture() : listed.referring().compose(this::checkAll))
        .compose(unused -> answer());
  }

  private Future<Void> checkAll(List<Listed> listed) {
    checked = 0;
    List<Listed> bounded = listed.subList(0, Math.min(listed.size(), MAX_LAYERS + 1));
    return Futures.inSequence(
        bounded,
        each ->
            isOver()
                ? Future.succeededFuture()
                : check(each).onFailure(this::failed).otherwiseEmpty());
  }

  private Future<Void> check(Listed listed) {
    if (++checked > MAX_LAYERS || workNanos > MAX_WORK.toNanos()) {
      return Future.failedFuture(
          new RemoteFailure(
              RemoteFailure.Reason.TOO_LARGE,
              "the image has more than %d signatures, or they take more than %d s to check"
                  .formatted(MAX_LAYERS, MAX_WORK.toSeconds())));
    }
    // Legacy signatures of one image mostly share their payload.
    if (!listed.blob().digest().equals(lastDigest)) {
      lastDigest = listed.blob().digest();
      lastBlob = client.blob(location, listed.blob());
    }
    return lastBlob.compose(blob -> worker.run(() -> judge(listed.layer(), blob))).mapEmpty();
  }

  private boolean judge(Layer layer, Optional<byte[]> blob) {
    if (blob.isEmpty()) {
      throw new RemoteFailure(
          RemoteFailure.Reason.MISMATCH, "the registry lists a signature that it does not have");
    }
    long start = System.nanoTime();
    try {
      Optional<Signed> signed = layers.verify(layer, blob.get(), location.digest());
      if (signed.isPresent() && verifier.claim().wantsAll()) {
        client.reserve(ParsedSize.of(Json.bytes(signed.get().value())).kept());
      }
      // A copy of a signature is no second one.
      signed.ifPresent(each -> verified.putIfAbsent(List.of(each.id(), each.signatureId()), each));
      return signed.isPresent();
    } catch (Rejection rejection) {
      if (reasons.size() < MAX_REASONS) {
        reasons.add(rejection.reason());
      }
      return false;
    } finally {
      workNanos += System.nanoTime() - start;
    }
  }

  private void failed(Throwable cause) {
    if (cause instanceof RemoteFailure remote && remote.reason() == RemoteFailure.Reason.MISMATCH) {
      mismatch.compareAndSet(null, cause);
    } else {
      failure.accumulateAndGet(
          cause, (first, next) -> first == null || isThrottled(next) ? next : first);
    }
  }

  private static boolean isThrottled(@Nullable Throwable cause) {
    return cause instanceof RemoteFailure remote
        && remote.reason() == RemoteFailure.Reason.THROTTLED;
  }

  private boolean isOver() {
    return verifier.claim().wantsAll()
        ? failure.get() != null
        : !verified.isEmpty() || isThrottled(failure.get());
  }

  private Future<Verification> answer() {
    Throwable cause = failure.get();
    if (cause != null && (verified.isEmpty() || verifier.claim().wantsAll())) {
      return Future.failedFuture(cause);
    }
    Throwable tampered = mismatch.get();
    if (!verified.isEmpty()) {
      // A condition must see the whole list, or it could pass for lack of one item.
      return tampered != null && verifier.claim().wantsAll()
          ? Future.failedFuture(tampered)
          : Future.succeededFuture(Verification.verified(List.copyOf(verified.values())));
    }
    if (tampered != null) {
      reasons.add(String.valueOf(tampered.getMessage()));
    }
    String what = "signatures";
    if (verifier.claim() instanceof Claim.Attestation wanted) {
      String type = wanted.predicateType();
      what = type.isEmpty() ? "attestations" : "attestations of type " + type;
    }
    return Future.succeededFuture(
        reasons.isEmpty()
            ? Verification.unsigned("no " + what + " found")
            : Verification.rejected("no matching " + what + ": " + String.join("; ", reasons)));
  }
}
