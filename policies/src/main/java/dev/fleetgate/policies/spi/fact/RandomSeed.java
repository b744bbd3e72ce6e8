package dev.fleetgate.policies.spi.fact;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides the random text of one request. Whoever knows it can compute that text, so it is as
 * secret as the text is. Safe on any thread.
 */
public final class RandomSeed {
  /** Stands for one that may not be stored or shown. */
  public static final RandomSeed WITHHELD = new RandomSeed("withheld");

  private static final int BYTES = 32;
  private static final SecureRandom SOURCE = new SecureRandom();

  private @Nullable String text;

  private RandomSeed(@Nullable String text) {
    this.text = text;
  }

  /** It is generated when it is first used, since few policies need one. */
  public static RandomSeed unpredictable() {
    return new RandomSeed(null);
  }

  /** The seed with this {@link #text}; a new one if that is empty. */
  public static RandomSeed of(String text) {
    return text.isEmpty() ? unpredictable() : new RandomSeed(text);
  }

  public synchronized String text() {
    if (text == null) {
      byte[] bytes = new byte[BYTES];
      SOURCE.nextBytes(bytes);
      text = HexFormat.of().formatHex(bytes);
    }
    return text;
  }

  /** Empty if no policy has asked for random text. */
  public synchronized Optional<String> textIfUsed() {
    return Optional.ofNullable(text);
  }

  public boolean isWithheld() {
    return textIfUsed().equals(WITHHELD.textIfUsed());
  }
}
