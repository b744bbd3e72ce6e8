package dev.fleetgate.gateway.git;

import dev.fleetgate.gateway.support.Deadline;
import java.io.IOException;
import java.io.InputStream;

/** Ends a download that is too large, or that a server keeps alive past the deadline. */
final class LimitedStream extends InputStream {
  private final InputStream in;
  private final GitLimits limits;
  private final Deadline deadline;
  private long count;

  LimitedStream(InputStream in, GitLimits limits, Deadline deadline) {
    this.in = in;
    this.limits = limits;
    this.deadline = deadline;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (deadline.passed() || Thread.currentThread().isInterrupted()) {
      throw new GitException(limits.timedOut());
    }
    int read = in.read(buffer, offset, length);
    count += Math.max(0, read);
    if (count > limits.downloadBytes()) {
      throw new GitException.Refused(
          "the download is larger than %d MiB; keep the policies in a smaller repository"
              .formatted(limits.downloadBytes() >> 20));
    }
    return read;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
