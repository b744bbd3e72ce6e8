package dev.fleetgate.gateway.policyset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestFixturesTest {
  private static final String POD = "{apiVersion: v1, kind: Pod, metadata: {name: web}}";
  private static final String POLICY =
      "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: guard}}";

  private final Problems problems = new Problems();

  private static SourceFile file(String name, String text) {
    return new SourceFile(name, text.getBytes(UTF_8));
  }

  private static SourceFile kyvernoTest(String name, String keys) {
    return file(name, "{apiVersion: cli.kyverno.io/v1alpha1, kind: Test, " + keys + "}");
  }

  private List<String> kept(SourceFile... files) {
    return TestFixtures.leaveOut(List.of(files), problems).stream().map(SourceFile::name).toList();
  }

  @Test
  void aSuitesObjectsAndInventoryAreLeftOutAndItsPoliciesStay() {
    String suite =
        "{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{template: t.yaml,"
            + " cases: [{object: samples/a.yaml, inventory: [./held.yaml]}]}]}";
    assertThat(
            kept(
                file("x/suite.yaml", suite),
                file("x/t.yaml", POLICY),
                file("x/samples/a.yaml", POD),
                file("x/held.yaml", POD),
                file("x/param.yaml", POD)))
        .containsExactly("x/t.yaml", "x/param.yaml");
    assertThat(problems.all()).isEmpty();
  }

  @Test
  void aFileThatAnyTestTestsStays() {
    assertThat(
            kept(
                kyvernoTest("a.yaml", "resources: [guard.yaml, .]"),
                kyvernoTest("b.yaml", "policies: [guard.yaml]"),
                file("guard.yaml", POLICY)))
        .containsExactly("guard.yaml");
  }

  @Test
  void aTestCannotReachAnotherFolder() {
    assertThat(
            kept(
                kyvernoTest("team/t.yaml", "resources: [../guard.yaml, .., /]"),
                kyvernoTest(
                    "team/.kyverno-test/kyverno-test.yaml", "resources: [../../guard.yaml]"),
                file("guard.yaml", POLICY)))
        .containsExactly("guard.yaml");
  }

  @Test
  void aPolicyBesideATestInOneFileStays() {
    String both = "---\n{apiVersion: cli.kyverno.io/v1alpha1, kind: Test}\n---\n" + POLICY;
    assertThat(kept(file("both.yaml", both))).containsExactly("both.yaml");
  }

  @Test
  void whatCouldHaveHadAnEffectIsNeverLeftOutSilently() {
    assertThat(
            kept(
                kyvernoTest("t.yaml", "resources: [guard.yaml, param.yaml, broken.yaml]"),
                file("guard.yaml", POLICY),
                file("param.yaml", POD),
                file("broken.yaml", "["),
                file("reader.yaml", "spec: {paramKind: {kind: Pod}}")))
        .containsExactly("reader.yaml");
    assertThat(problems.all())
        .extracting(Problem::toString)
        .allMatch(text -> text.contains("the test at t.yaml:1 names this file as a fixture"))
        .satisfiesExactly(
            broken -> assertThat(broken).contains("does not parse"),
            guard -> assertThat(guard).contains("ClusterPolicy \"guard\""),
            param -> assertThat(param).contains("Pod \"web\""));
  }

  @Test
  void aNewHiddenTestReloadsASet(@TempDir Path folder) {
    Workspace workspace = new Workspace(folder);
    workspace.write("guard.yaml", POLICY);
    workspace.write("pod.yaml", POD);
    FolderSource.Spec set = new FolderSource.Spec(folder, "policies", FileFilter.ALL, true, null);
    FileWatch watch = new FileWatch();
    assertThat(set.read(watch, problems).files()).hasSize(2);

    workspace.write(".kyverno-test/kyverno-test.yaml", "resources: [../pod.yaml]");
    assertThat(watch.changed()).isTrue();
    assertThat(set.read(new FileWatch(), problems).files())
        .extracting(SourceFile::name)
        .containsExactly(folder.resolve("guard.yaml").toString());
  }
}
