package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code ./fleetgate} on a stand-in for Java, which prints its arguments. */
class LauncherTest {
  private static final String JAVA =
      """
      #!/bin/sh
      echo "$@"
      for argument; do
        case $argument in
          -XX:AOTCacheOutput=* | -XX:ArchiveClassesAtExit=*) echo classes >"${argument#*=}" ;;
        esac
      done
      case "$*" in *" train") . "$(dirname "$0")/../../while-training" ;; esac
      """;
  private static final String TRAINS = "caching this jar's classes";

  private Workspace checkout;
  private Path jar;

  @BeforeEach
  void checkOut(@TempDir Path folder) throws IOException {
    checkout = new Workspace(folder.toRealPath());
    executable("fleetgate", Files.readString(Programs.ROOT.resolve("fleetgate")));
    for (String source :
        List.of("pom.xml", "gateway/pom.xml", "gateway/src/main/A", "config/demo/A")) {
      checkout.write(source, "");
    }
    for (int version : List.of(17, 25)) {
      executable(version + "/bin/java", JAVA);
      checkout.write(version + "/release", "JAVA_VERSION=\"" + version + ".0.1\"\n");
      checkout.write(version + "/lib/modules", "");
    }
    checkout.write("while-training", "");
    jar = checkout.write("gateway/target/fleetgate.jar", "one");
    Files.setLastModifiedTime(jar, FileTime.from(Instant.now().plusSeconds(100)));
  }

  private void executable(String name, String text) {
    assertThat(checkout.write(name, text).toFile().setExecutable(true)).isTrue();
  }

  private Programs.Result run(int version, String variables, String arguments) throws Exception {
    Programs.Result result =
        Programs.run(
            "env -u JAVA_TOOL_OPTIONS -u JDK_JAVA_OPTIONS -u _JAVA_OPTIONS JAVA_HOME=%1$s/%2$s %3$s %1$s/fleetgate %4$s"
                .formatted(checkout.folder(), version, variables, arguments));
    assertThat(result.orFail()).hasLineCount(1).endsWith("-jar " + jar + " " + arguments + "\n");
    return result;
  }

  @ParameterizedTest
  @CsvSource({"17, -XX:SharedArchiveFile=", "25, -XX:AOTCache="})
  void trainsOnceAndKeepsTheOptimizingCompilerForLongCommands(int version, String option)
      throws Exception {
    Programs.Result first = run(version, "", "review pod.yaml");
    assertThat(first.err()).contains(TRAINS);
    assertThat(first.out()).contains(option, "TieredStopAtLevel=1");

    Programs.Result second = run(version, "", "serve");
    assertThat(second.err()).isEmpty();
    assertThat(second.out()).contains(option).doesNotContain("Tiered", "GC");
  }

  @Test
  void anotherJarOrJdkGetsACacheOfItsOwn() throws Exception {
    run(25, "", "check");
    assertThat(run(17, "", "check").err()).contains(TRAINS);
    assertThat(run(25, "", "check").err()).isEmpty();

    // Of the same size, and older than the one it replaces.
    Files.setLastModifiedTime(
        Files.writeString(jar, "two"), FileTime.from(Instant.now().plusSeconds(50)));
    assertThat(run(25, "", "check").err()).contains(TRAINS);
    assertThat(jar.resolveSibling("jvm-cache").toFile().list()).hasSize(1);
  }

  @Test
  void aFailedTrainingIsNeitherUsedNorRepeated() throws Exception {
    checkout.write("while-training", "exit 1");
    Programs.Result first = run(25, "", "check");
    assertThat(first.err()).contains("going on without a cache");
    assertThat(first.out()).doesNotContain("AOT");
    assertThat(run(25, "", "check")).isEqualTo(new Programs.Result(0, first.out(), ""));
  }

  @Test
  void aCacheThatWasCutShortIsNotUsed() throws Exception {
    String cache =
        run(17, "", "check").out().replaceFirst("(?s).*SharedArchiveFile=(\\S+).*", "$1");
    Files.writeString(Path.of(cache), "cla");
    assertThat(run(17, "", "check").out()).doesNotContain("SharedArchiveFile");
  }

  @Test
  void aCommandDuringTheTrainingRunsWithoutTheCache() throws Exception {
    Path other = checkout.folder().resolve("other.txt");
    checkout.write(
        "while-training", "%s/fleetgate check >%s 2>&1".formatted(checkout.folder(), other));
    assertThat(run(25, "", "check").out()).contains("AOTCache");
    assertThat(other).content().hasLineCount(1).endsWith(" check\n").doesNotContain("AOT");
  }

  @Test
  void runsWithoutACacheWhereItCannotWriteOne() throws Exception {
    // Permissions would not stop root.
    checkout.write("gateway/target/jvm-cache", "not a folder");
    Programs.Result result = run(25, "", "check");
    assertThat(result.err()).isEmpty();
    assertThat(result.out()).doesNotContain("AOT");
  }

  @Test
  void addsNothingToAUsersOwnTuning() throws Exception {
    assertThat(run(25, "JAVA_TOOL_OPTIONS=-XX:+UseG1GC", "check").out()).startsWith("-jar");
    assertThat(run(25, "JAVA_TOOL_OPTIONS=-Dhttps.proxyHost=proxy", "check").out())
        .contains("AOTCache");
  }
}
