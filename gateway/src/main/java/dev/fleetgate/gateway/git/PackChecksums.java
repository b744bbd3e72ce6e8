package dev.fleetgate.gateway.git;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.ByteStreams;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.eclipse.jgit.lib.Constants;
import org.jspecify.annotations.Nullable;

/**
 * Checks packs and their indexes before JGit reads them, as it can loop forever on a damaged one.
 */
final class PackChecksums {
  private record FileVersion(String name, @Nullable Object key, long size, FileTime modified) {}

  /** Many sets read one commit in a row, and it shares most of its packs with the one before. */
  private static final Cache<FileVersion, Boolean> INTACT =
      CacheBuilder.newBuilder().maximumSize(1000).expireAfterWrite(Duration.ofMinutes(5)).build();

  private PackChecksums() {}

  /** Each such file ends with the SHA-1 of what comes before. */
  static void verify(List<File> files) throws IOException {
    for (File file : files) {
      BasicFileAttributes about = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
      FileVersion version =
          new FileVersion(file.getName(), about.fileKey(), about.size(), about.lastModifiedTime());
      if (INTACT.getIfPresent(version) == null) {
        verify(file, Math.max(0, about.size() - Constants.OBJECT_ID_LENGTH));
        INTACT.put(version, true);
      }
    }
  }

  private static void verify(File file, long contentBytes) throws IOException {
    MessageDigest digest = Constants.newMessageDigest();
    try (InputStream in = Files.newInputStream(file.toPath());
        OutputStream out = new DigestOutputStream(OutputStream.nullOutputStream(), digest)) {
      ByteStreams.limit(in, contentBytes).transferTo(out);
      if (!Arrays.equals(digest.digest(), in.readAllBytes())) {
        throw new IOException(file + " has the wrong checksum");
      }
    }
  }
}
