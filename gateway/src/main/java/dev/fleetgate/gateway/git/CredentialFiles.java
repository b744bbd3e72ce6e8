package dev.fleetgate.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.support.files.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that a login names. No error quotes their content. */
final class CredentialFiles {
  private static final int MAX_BYTES = 4 << 20;

  private CredentialFiles() {}

  /** Without a byte order mark, carriage returns, or white space at either end. */
  static String text(Path file) throws GitException {
    byte[] content;
    try (InputStream in = Files.newInputStream(file)) {
      content = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException error) {
      throw new GitException(file + " cannot be read: " + Disk.cause(error));
    }
    if (content.length > MAX_BYTES) {
      throw new GitException(file + " is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    String text = new String(content, UTF_8).replaceFirst("^\uFEFF", "").replace("\r", "").strip();
    if (text.isEmpty()) {
      throw new GitException(file + " is empty");
    }
    return text;
  }

  static byte[] lines(Path file) throws GitException {
    return (text(file) + "\n").getBytes(UTF_8);
  }
}
