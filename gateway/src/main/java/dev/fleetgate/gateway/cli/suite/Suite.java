package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tests of a gator suite. Its paths are resolved against the file. */
record Suite(String file, List<Test> tests) {
  private static final ObjectType TYPE = new ObjectType("test.gatekeeper.sh/v1alpha1", "Suite");

  /**
   * One set of policies, and the cases for it.
   *
   * @param invalid the constraint must fail to load
   */
  record Test(
      String name,
      Location location,
      List<Path> policies,
      @Nullable Path constraint,
      boolean invalid,
      boolean skip,
      List<Case> cases) {}

  record Case(
      String name,
      Location location,
      Path object,
      List<Path> inventory,
      List<Assertion> assertions,
      boolean skip) {}

  static Suite read(Manifest manifest) {
    Field root = manifest.root().keys("apiVersion", "kind", "metadata", "tests", "skip");
    root.get("apiVersion").oneOf(List.of(TYPE.apiVersion()));
    root.get("kind").required().oneOf(List.of(TYPE.kind()));
    boolean skip = root.get("skip").flag();
    return new Suite(
        manifest.location().file(),
        root.get("tests").nonEmptyList().stream().map(test -> test(test, skip)).toList());
  }

  private static Test test(Field test, boolean suiteSkipped) {
    test.keys("name", "template", "constraint", "expansion", "invalid", "skip", "cases");
    boolean invalid = test.get("invalid").flag();
    Path constraint = test.get("constraint").present() ? path(test.get("constraint")) : null;
    List<Path> policies = new ArrayList<>(List.of(path(test.get("template"))));
    if (test.get("expansion").present()) {
      policies.add(path(test.get("expansion")));
    }
    String name = test.get("name").string();
    boolean skip = suiteSkipped || test.get("skip").flag();
    List<Case> cases = test.get("cases").list().stream().map(Suite::testCase).toList();
    return new Test(name, test.location(), policies, constraint, invalid, skip, cases);
  }

  private static Case testCase(Field field) {
    field.keys("name", "object", "inventory", "assertions", "skip");
    return new Case(
        field.get("name").string(),
        field.location(),
        path(field.get("object")),
        field.get("inventory").list().stream().map(Suite::path).toList(),
        field.get("assertions").nonEmptyList().stream().map(Assertion::read).toList(),
        field.get("skip").flag());
  }

  private static Path path(Field field) {
    return new Folder(Path.of(field.location().file())).resolve(field);
  }
}
