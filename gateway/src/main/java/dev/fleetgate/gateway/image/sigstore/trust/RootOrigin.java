package dev.fleetgate.gateway.image.sigstore.trust;

import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A place outside the policies from which a trusted root is read again and again. */
interface RootOrigin {
  /**
   * A root that has been read.
   *
   * @param refreshAt from then on, a use starts the next read
   * @param expiry from then on, a use waits for that read
   */
  record Loaded(TrustedRoot root, Instant refreshAt, Instant expiry) {}

  /** Names it in messages. */
  String describe();

  /** It blocks. Calls never overlap. */
  Loaded load(Instant now, @Nullable Loaded previous) throws IOException;

  /** What is left of the last root after a read has failed; null if it is of no more use. */
  @Nullable Loaded afterFailure(Instant now, Loaded previous);
}
