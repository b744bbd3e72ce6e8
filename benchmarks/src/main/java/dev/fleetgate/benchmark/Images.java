package dev.fleetgate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.ImageJvm;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Sets each jar up as its own release's image does, and makes its cache when first asked. */
final class Images {
  /** The benchmark itself runs on 17, like the last release's image. */
  static final Path OWN_JDK = Path.of(System.getProperty("java.home"));

  private final Workspace files;

  Images(Workspace files) {
    this.files = files;
  }

  /** False if the servers' JDK is too old for the image's options and cache. */
  static boolean hasJdk() {
    return ImageJvm.isSupportedBy(Jar.JDK);
  }

  static Launch withoutCache() {
    return new Launch(Jar.JDK, Jar.BUILT, hasJdk() ? List.of(ImageJvm.OPTIONS) : List.of());
  }

  Launch built() {
    if (!hasJdk()) {
      return withoutCache();
    }
    Path cache = files.folder().resolve("fleetgate.aot");
    if (!cache.toFile().exists()) {
      ImageJvm.train(Jar.JDK, cache);
    }
    // Unlike the image, a benchmark must not go on without its cache.
    return withoutCache().with(List.of("-XX:AOTMode=on", "-XX:AOTCache=" + cache));
  }

  /** The last release had an archive of the classes that its demo loads. */
  Launch released(Path jar) {
    Path archive = files.folder().resolve("released.jsa");
    if (!archive.toFile().exists()) {
      List<String> options = List.of("-XX:ArchiveClassesAtExit=" + archive, "-Xlog:disable");
      try (Jar demo = new Jar(OWN_JDK, jar, files.folder(), Map.of(), options, "demo", "--once")) {
        assertThat(demo.exitStatus()).as(demo.err()).isZero();
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
    return new Launch(OWN_JDK, jar, List.of("-Xshare:on", "-XX:SharedArchiveFile=" + archive));
  }
}
