package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.fleetgate.gateway.testing.ImageJvm;
import dev.fleetgate.gateway.testing.Jar;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the Dockerfile's training, and then the image's command, in a folder that stands for /opt.
 */
class ImageIT {
  private static final Path JDK =
      Path.of(System.getenv().getOrDefault("IMAGE_JAVA_HOME", Jar.JDK.toString()));

  @Test
  void theTrainedCacheHoldsTheLiveClientAndEveryDialect(@TempDir Path opt) throws Exception {
    assumeTrue(ImageJvm.isSupportedBy(JDK), "JDK 25 is not in IMAGE_JAVA_HOME");
    // The script itself fails if the cache is unusable, or holds one of the cluster's secrets.
    ImageJvm.train(JDK, opt.resolve("fleetgate.aot"), "40", "-XX:TieredStopAtLevel=1");
    Files.createSymbolicLink(opt.resolve("fleetgate.jar"), Jar.BUILT.toAbsolutePath());
    for (String file : List.of("fleetgate", "jvm.options")) {
      Files.copy(
          ImageJvm.FOLDER.resolve(file), opt.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }

    Path loaded = opt.resolve("loaded.txt");
    Programs.Result review =
        Programs.run(
            ("env PATH=%s/bin:/usr/bin:/bin _JAVA_OPTIONS=-Xlog:class+load:file=%s %s/fleetgate"
                    + " review --config=config/demo/fleetgate.yaml --cluster=prod config/demo/review.json")
                .formatted(JDK, loaded, opt));

    assertThat(review.status()).as(review.err()).isOne();
    assertThat(review.out())
        .startsWith("config/demo/review.json")
        .contains("images must come from");
    assertThat(review.err().lines()).allMatch(line -> line.startsWith("Picked up"));
    // The JVM loads all that the cache holds at its start, whether the command needs it or not.
    List<String> cached =
        Files.readAllLines(loaded).stream()
            .filter(line -> line.contains("shared objects"))
            .toList();
    for (String name :
        List.of(
            "informer.WatchStream",
            "leader.LeaderElector",
            "webhook.ReviewResponder",
            "dialect.vap.",
            "dialect.gatekeeper.",
            "dialect.krail.",
            "dialect.sigstore.",
            "dialect.kyverno.classic.",
            "dialect.kyverno.cel.")) {
      assertThat(cached.stream().anyMatch(line -> line.contains(name))).as(name).isTrue();
    }
  }
}
