package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.support.budget.ResourceMeter;

/** Bounds the certificate parsing, chain building and pattern matching for one signature. */
final class WorkLimit implements ResourceMeter {
  private long stepsLeft = 20_000_000;

  @Override
  public void work(long steps) {
    stepsLeft -= steps;
    Rejection.unless(stepsLeft >= 0, "its certificates take too much work to check");
  }

  @Override
  public void scan(long characters) {
    work(characters);
  }

  @Override
  public void allocate(long bytes) {
    work(bytes);
  }

  @Override
  public void allocateItems(long count) {
    work(count);
  }

  @Override
  public void allocateText(long characters) {
    work(characters);
  }

  @Override
  public void descend(int depth) {
    Rejection.unless(depth < Json.MAX_DEPTH, "a certificate is nested too deeply");
  }
}
