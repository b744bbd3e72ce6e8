package dev.fleetgate.gateway.image.sigstore.trust;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A {@code trusted_root.json} on disk. Like the configuration, it outlives a bad edit. */
record RootFile(Path path) implements RootOrigin {
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final int MAX_BYTES = 4 << 20;

  @Override
  public String describe() {
    return "the file of sigstore.trustedRoot";
  }

  @Override
  public Loaded load(Instant now, @Nullable Loaded previous) throws IOException {
    String text = read(path);
    return checked(
        now,
        previous != null && previous.root().isFrom(text)
            ? previous.root()
            : TrustedRoot.parse(text));
  }

  @Override
  public Loaded afterFailure(Instant now, Loaded previous) {
    return checked(now, previous.root());
  }

  private static Loaded checked(Instant now, TrustedRoot root) {
    return new Loaded(root, now.plus(INTERVAL), now.plus(INTERVAL.multipliedBy(2)));
  }

  static String read(Path file) throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
      throw new IOException("there is no such file, or it is above 4 MiB");
    }
    return Files.readString(file).replace("\uFEFF", "");
  }
}
