package dev.fleetgate.gateway.history.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Holds bytes in memory while they are few, and then in a temporary file that has no name. */
final class SpoolBuffer extends OutputStream {
  private static final int MAX_IN_MEMORY = 64 << 10;
  private static final long MAX_BYTES = 256 << 20;

  /** A byte on disk weighs so much less than one in memory. */
  private static final int DISK_DISCOUNT = 16;

  private ByteArrayOutputStream memory = new ByteArrayOutputStream();
  private @Nullable FileChannel file;
  private long size;

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    size += length;
    if (size > MAX_BYTES) {
      throw new IOException("they take more than " + (MAX_BYTES >> 20) + " MiB");
    }
    if (file == null && size > MAX_IN_MEMORY) {
      // Unix unlinks it at once, so a killed process leaves nothing behind.
      file =
          FileChannel.open(
              Files.createTempFile("fleetgate-", ".audit"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      memory.writeTo(Channels.newOutputStream(file));
      memory = new ByteArrayOutputStream();
    }
    if (file == null) {
      memory.write(bytes, offset, length);
    } else {
      Channels.newOutputStream(file).write(bytes, offset, length);
    }
  }

  /** Reads from the start. Do not close the stream. */
  InputStream read() throws IOException {
    return file == null
        ? new ByteArrayInputStream(memory.toByteArray())
        : Channels.newInputStream(file.position(0));
  }

  long weight() {
    return file == null ? size : MAX_IN_MEMORY + size / DISK_DISCOUNT;
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException unused) {
      // Nothing in it is needed any more.
    }
  }
}
