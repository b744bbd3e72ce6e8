package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.load.Dialects;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes the tests among a policy set's files out of it, with the files that they name as fixtures.
 * A file that any test names as a policy stays. It opens no file.
 */
public final class TestFixtures {
  private final Set<String> tests = new HashSet<>();
  private final Set<Path> policies = new HashSet<>();

  /** With the test that names each. */
  private final Map<Path, Location> fixtures = new HashMap<>();

  private TestFixtures() {}

  /** Warns of each object that is left out, but could have had an effect. */
  public static List<SourceFile> leaveOut(List<SourceFile> files, Problems problems) {
    TestFixtures found = new TestFixtures();
    files.forEach(found::note);
    List<SourceFile> kept = new ArrayList<>();
    Map<SourceFile, Location> leftOut = new LinkedHashMap<>();
    for (SourceFile file : files) {
      if (!found.tests.contains(file.name())) {
        found
            .testThatNames(pathOf(file))
            .ifPresentOrElse(test -> leftOut.put(file, test), () -> kept.add(file));
      }
    }
    Set<String> paramKinds = leftOut.isEmpty() ? Set.of() : paramKindsIn(kept);
    leftOut.forEach((file, test) -> warnOfPolicies(file, test, paramKinds, problems));
    return kept;
  }

  private static Path pathOf(SourceFile file) {
    return Path.of(file.name()).toAbsolutePath().normalize();
  }

  private void note(SourceFile file) {
    Path folder = requireNonNull(pathOf(file).getParent());
    boolean hidden = ManifestFiles.isHiddenTest(Path.of(file.name()));
    // A test speaks only for its own folder, so one team's cannot take out another's files.
    Path reach = hidden ? requireNonNull(folder.getParent()) : folder;
    int count = 0;
    for (TestFormat format : TestFormat.values()) {
      for (Manifest test : format.testsIn(file, new Problems())) {
        count++;
        format.policiesOf(test).flatMap(path -> resolve(folder, path)).forEach(policies::add);
        format
            .fixturesOf(test)
            .flatMap(path -> resolve(folder, path))
            .filter(path -> path.startsWith(reach))
            .forEach(path -> fixtures.putIfAbsent(path, test.location()));
      }
    }
    if (hidden || (count > 0 && count == Manifest.readAll(file, new Problems()).size())) {
      tests.add(file.name());
    }
  }

  private static Stream<Path> resolve(Path folder, String path) {
    try {
      return Stream.of(folder.resolve(path).normalize());
    } catch (InvalidPathException reportedByTheTest) {
      return Stream.empty();
    }
  }

  /** The nearest of the file and its folders that a test names decides. */
  private Optional<Location> testThatNames(Path file) {
    return Stream.iterate(file, Objects::nonNull, Path::getParent)
        .filter(path -> policies.contains(path) || fixtures.containsKey(path))
        .findFirst()
        .filter(path -> !policies.contains(path))
        .map(fixtures::get);
  }

  private static Set<String> paramKindsIn(List<SourceFile> files) {
    Set<String> kinds = new HashSet<>();
    for (SourceFile file : files) {
      if (requireNonNullElse(Documents.text(file, new Problems()), "").contains("paramKind")) {
        Documents.read(file, new Problems()).forEach(each -> addParamKinds(each.value(), kinds));
      }
    }
    return kinds;
  }

  private static void addParamKinds(Value value, Set<String> kinds) {
    if (value.at("paramKind") instanceof MapValue type) {
      kinds.add(type.at("kind").text());
    }
    if (value instanceof MapValue map) {
      map.forEach((key, member) -> addParamKinds(member, kinds));
    }
    value.items().forEach(item -> addParamKinds(item, kinds));
  }

  private static void warnOfPolicies(
      SourceFile file, Location test, Set<String> paramKinds, Problems problems) {
    String cause = "the test at " + test + " names this file as a fixture";
    Problems own = new Problems();
    List<Manifest> manifests = Manifest.readAll(file, own);
    if (manifests.isEmpty() && own.hasErrors()) {
      problems.warn(Location.of(file.name()), "not used: it does not parse, and " + cause);
    }
    for (Manifest manifest : manifests) {
      if (Stream.of(TestFormat.values()).noneMatch(format -> format.owns(manifest))
          && (Dialects.claim(manifest) || paramKinds.contains(manifest.type().kind()))) {
        problems.warn(manifest.location(), "not used: " + manifest + " is left out, as " + cause);
      }
    }
  }
}
