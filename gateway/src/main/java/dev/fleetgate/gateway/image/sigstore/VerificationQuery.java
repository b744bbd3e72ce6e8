package dev.fleetgate.gateway.image.sigstore;

import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.oci.RegistryClient;
import dev.fleetgate.gateway.image.oci.RegistryQuery;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verifier;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;

/**
 * Verifies an image for the shared lookups.
 *
 * @param maxAge how old an answer from the cache may be
 */
record VerificationQuery(Vertx vertx, WorkerPool.Lane lane, Duration maxAge)
    implements RegistryQuery<ResolvedVerification>, SignatureSearch.Worker {

  @Override
  public Object identity(ResolvedVerification key) {
    return key.identity();
  }

  @Override
  public Duration maxAge(ResolvedVerification key, RegistrySettings settings, boolean background) {
    return maxAge;
  }

  @Override
  public Future<Answer> read(ResolvedVerification key, RegistryClient client) {
    Verifier verifier = key.key().verifier();
    return run(() -> key.layerVerifier(Instant.now()))
        .compose(
            layers -> new SignatureSearch(client, key.image(), verifier, layers, this).run(),
            error ->
                error instanceof IllegalArgumentException
                    ? Future.succeededFuture(
                        Verification.rejected(
                            "the policy can verify nothing: " + error.getMessage()))
                    : Future.failedFuture(error))
        .map(
            answer ->
                answer.isVerified() && verifier.cached()
                    ? Answer.lasting(answer.value())
                    : Answer.brief(answer.value()));
  }

  @Override
  public <T> Future<T> run(Callable<T> job) {
    Future<T> result = lane.submit(vertx.getOrCreateContext(), job);
    return result == null
        ? Future.failedFuture(
            new RemoteFailure(
                RemoteFailure.Reason.THROTTLED, "too many signatures wait to be checked"))
        : result;
  }
}
