package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/**
 * One event loop, and what its requests share.
 *
 * @param keepsDecisions false for the warm-up, whose decisions reach no log, record or trial
 */
record EventLoopState(
    Context context,
    FairQueue queue,
    CredentialVerifier verifier,
    HourlyHits hits,
    boolean keepsDecisions) {
  EventLoopState(Context context, HourlyHits hits, boolean keepsDecisions) {
    this(
        context,
        new FairQueue(FairQueue.Loop.of(context)),
        new CredentialVerifier(context),
        hits,
        keepsDecisions);
  }

  Vertx vertx() {
    return context.owner();
  }
}
