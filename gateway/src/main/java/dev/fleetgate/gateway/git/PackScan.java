package dev.fleetgate.gateway.git;

import com.google.common.io.CountingInputStream;
import dev.fleetgate.gateway.support.Deadline;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.eclipse.jgit.lib.Constants;

/**
 * Tells from a pack's headers what indexing it would take, and refuses one that takes too much.
 * JGit streams a whole file, but applies a delta in memory and cannot be stopped while it does.
 */
final class PackScan {
  private static final int BYTES_PER_OBJECT = 128;
  private static final int BUFFER_BYTES = 8192;

  /** A delta begins with the sizes of its base and of its result. */
  private static final int DELTA_HEADER_BYTES = 20;

  private final CountingInputStream counted;
  private final DataInputStream in;
  private final GitLimits limits;
  private final Deadline deadline;
  private final Inflater inflater;
  private final byte[] input = new byte[BUFFER_BYTES];
  private final byte[] output = new byte[BUFFER_BYTES];
  private final long[] offsets;

  /** The index of each delta's base, or -1. */
  private final int[] bases;

  private final int[] deltasOn;
  private final long[] sizes;

  /** What is in memory while an object is built. */
  private final long[] needs;

  private long inflated;

  private PackScan(InputStream pack, GitLimits limits, Deadline deadline, Inflater inflater)
      throws IOException {
    this.counted = new CountingInputStream(new BufferedInputStream(pack, 8 * BUFFER_BYTES));
    this.in = new DataInputStream(counted);
    this.limits = limits;
    this.deadline = deadline;
    this.inflater = inflater;
    if (!Arrays.equals(in.readNBytes(4), Constants.PACK_SIGNATURE)) {
      throw damaged();
    }
    in.skipNBytes(4);
    int count = in.readInt();
    if (count < 0 || count > limits.objects()) {
      throw new GitException.Refused(
          "the download has more than %d files and folders; keep the policies in a smaller repository"
              .formatted(limits.objects()));
    }
    this.offsets = new long[count];
    this.bases = new int[count];
    this.deltasOn = new int[count];
    this.sizes = new long[count];
    this.needs = new long[count];
  }

  /** The bytes of heap that JGit needs for the pack. */
  static long memoryFor(InputStream pack, GitLimits limits, Deadline deadline) throws IOException {
    Inflater inflater = new Inflater();
    try {
      PackScan scan = new PackScan(pack, limits, deadline, inflater);
      for (int i = 0; i < scan.offsets.length; i++) {
        scan.readObject(i);
      }
      return scan.largestNeed() + (long) scan.offsets.length * BYTES_PER_OBJECT;
    } catch (DataFormatException | EOFException error) {
      throw damaged();
    } finally {
      inflater.end();
    }
  }

  private void readObject(int index) throws IOException, DataFormatException {
    offsets[index] = counted.getCount();
    int first = in.readUnsignedByte();
    int type = (first >> 4) & 7;
    long stored = (first & 15) | (first < 128 ? 0 : readSize(in) << 4);
    bases[index] = type == Constants.OBJ_OFS_DELTA ? readBase(index) : -1;
    if (type == Constants.OBJ_REF_DELTA) {
      in.skipNBytes(Constants.OBJECT_ID_LENGTH);
    }
    count(stored);
    DataInputStream start = new DataInputStream(new ByteArrayInputStream(inflate(stored)));
    if (type == Constants.OBJ_OFS_DELTA || type == Constants.OBJ_REF_DELTA) {
      long baseSize = readSize(start);
      sizes[index] = count(readSize(start));
      long base = bases[index] < 0 ? baseSize : sizes[bases[index]];
      needs[index] = base + stored + sizes[index];
    } else {
      sizes[index] = stored;
      needs[index] = type == Constants.OBJ_BLOB ? 0 : stored;
    }
  }

  private long count(long size) throws GitException {
    if (size > limits.objectBytes()) {
      throw new GitException.Refused(
          "the commit has a file that is larger than " + (limits.objectBytes() >> 20) + " MiB");
    }
    inflated += size;
    if (inflated > limits.inflatedBytes()) {
      throw new GitException.Refused(
          "the download unpacks to more than %d MiB; keep the policies in a smaller repository"
              .formatted(limits.inflatedBytes() >> 20));
    }
    return size;
  }

  /** Seven bits to a byte, the lowest first. */
  private static long readSize(DataInputStream from) throws IOException {
    long size = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      int next = from.readUnsignedByte();
      size |= (next & 127L) << shift;
      if (next < 128) {
        return size;
      }
    }
    throw damaged();
  }

  private int readBase(int index) throws IOException {
    long distance = -1;
    int next;
    do {
      next = in.readUnsignedByte();
      distance = ((distance + 1) << 7) | (next & 127);
    } while (next >= 128);
    int base = Arrays.binarySearch(offsets, 0, index, offsets[index] - distance);
    if (base < 0) {
      throw damaged();
    }
    deltasOn[base]++;
    return base;
  }

  /** Reads to the end of an object's data, and returns its first bytes. */
  private byte[] inflate(long size) throws IOException, DataFormatException {
    byte[] start = new byte[DELTA_HEADER_BYTES];
    int read = 0;
    inflater.reset();
    while (!inflater.finished()) {
      if (deadline.passed()) {
        throw new GitException(limits.timedOut());
      }
      long done = inflater.getBytesWritten();
      int length = inflater.inflate(output);
      if (done < start.length) {
        System.arraycopy(output, 0, start, (int) done, Math.min(length, start.length - (int) done));
      }
      if (done + length > size || inflater.needsDictionary()) {
        throw damaged();
      }
      if (length == 0 && !inflater.finished() && inflater.needsInput()) {
        in.mark(input.length);
        read = in.read(input);
        if (read < 0) {
          throw damaged();
        }
        inflater.setInput(input, 0, read);
      }
    }
    in.reset();
    in.skipNBytes(read - inflater.getRemaining());
    return start;
  }

  /** JGit also holds each earlier base in a chain of deltas, if another delta builds on it. */
  private long largestNeed() throws GitException {
    long[] held = new long[bases.length];
    long largest = 0;
    for (int i = 0; i < bases.length; i++) {
      int base = bases[i];
      largest = Math.max(largest, needs[i] + (base < 0 ? 0 : held[base]));
      held[i] = base < 0 ? 0 : held[base] + (deltasOn[base] > 1 ? sizes[base] : 0);
    }
    if (largest > limits.memoryBytes()) {
      throw new GitException.LargeDeltas(
          "the commit has large, similar files, which take more than %d MiB of memory to unpack; move them to another repository"
              .formatted(limits.memoryBytes() >> 20));
    }
    return largest;
  }

  private static GitException damaged() {
    return new GitException("the download is damaged or incomplete");
  }
}
