package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.gateway.policyset.TestFormat;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Finds the tests of every {@link TestFormat}. */
public final class TestFiles {
  private TestFiles() {}

  /**
   * A way to run each test at or below a path. Other files are ignored, even if they do not parse.
   */
  public static List<Supplier<List<CaseResult>>> find(Path path, Problems problems) {
    Problems ofSearch = new Problems();
    List<Supplier<List<CaseResult>>> tests = new ArrayList<>();
    for (SourceFile file : ManifestFiles.gatherAll(path, ofSearch)) {
      for (TestFormat format : TestFormat.values()) {
        format.testsIn(file, problems).forEach(test -> tests.add(runnerOf(format, test)));
      }
    }
    problems.addAll(ofSearch.errors());
    return tests;
  }

  private static Supplier<List<CaseResult>> runnerOf(TestFormat format, Manifest test) {
    return switch (format) {
      case GATOR -> {
        Suite suite = Suite.read(test);
        yield () -> TestRun.of(suite);
      }
      case KYVERNO -> () -> KyvernoTestRun.of(test);
    };
  }
}
