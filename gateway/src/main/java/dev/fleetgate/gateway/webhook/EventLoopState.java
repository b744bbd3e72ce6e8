package dev.fleetgate.gateway.webhook;

import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/** One event loop, and what its requests share. */
record EventLoopState(
    Context context, FairQueue queue, CredentialVerifier verifier, HourlyHits hits) {
  EventLoopState(Context context, HourlyHits hits) {
    this(context, new FairQueue(FairQueue.Loop.of(context)), new CredentialVerifier(context), hits);
  }

  Vertx vertx() {
    return context.owner();
  }
}
