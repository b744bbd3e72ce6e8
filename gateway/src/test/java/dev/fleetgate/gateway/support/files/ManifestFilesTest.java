package dev.fleetgate.gateway.support.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestFilesTest {
  @TempDir private Path folder;
  private final Problems problems = new Problems();

  private void write(String... names) {
    Stream.of(names).forEach(name -> new Workspace(folder).write(name, "a: 1"));
  }

  private List<String> gather(String path, FileFilter filter) {
    return ManifestFiles.gather(folder.resolve(path), filter, new FileWatch(), problems).stream()
        .map(file -> folder.relativize(Path.of(file.name()).normalize()).toString())
        .toList();
  }

  private List<String> problems() {
    return problems.all().stream()
        .map(problem -> problem.toString().replace(folder + "/", ""))
        .toList();
  }

  @Test
  void readsAFolderOnceInOrderAndNamesWhatItLeavesOut() throws IOException {
    write("p/b.YAML", "p/a/c.json", "p/.git/d.yaml", "p/notes.md");
    Files.createSymbolicLink(folder.resolve("p/a/loop"), folder.resolve("p"));
    assertThat(gather("p", FileFilter.ALL)).containsExactly("p/a/c.json", "p/b.YAML");
    assertThat(problems())
        .containsExactly(
            "p/notes.md: warning: not used: only .yaml, .yml and .json files are read");
  }

  @Test
  void aConfinedFolderMayNotLeadOutOfItself() throws IOException {
    write("p/sub/a.yaml", "secret.yaml");
    Files.createSymbolicLink(folder.resolve("p/link.yaml"), folder.resolve("secret.yaml"));
    new Workspace(folder)
        .write("p/sub/kustomization.yaml", "resources: [a.yaml, ../../secret.yaml]");
    assertThat(
            ManifestFiles.gatherConfined(
                folder.resolve("p"),
                FileFilter.ALL,
                FileTree.onDisk(new FileWatch()),
                null,
                problems))
        .singleElement()
        .matches(file -> file.name().endsWith("a.yaml"));
    assertThat(problems())
        .hasSize(2)
        .allMatch(
            problem -> problem.endsWith("error: leads out of the folder of a tenant's policy set"));
  }

  @Test
  void aBrokenLinkIsAnError() throws IOException {
    write("p/a.yaml");
    Files.createSymbolicLink(folder.resolve("p/b.yaml"), folder.resolve("gone"));
    gather("p", FileFilter.ALL);
    assertThat(problems())
        .containsExactly("p/b.yaml: error: cannot be read: no such file or folder");
  }

  @ParameterizedTest
  @CsvSource({
    "*.yaml,a.yaml,true",
    "*.yaml,x/a.yaml,true",
    "**/a.yaml,a.yaml,true",
    "samples,x/samples/a.yaml,true",
    "x/*.yaml,y/x/a.yaml,false",
    "x/**,x/y/a.yaml,true",
    "*.{yml;json},a.json,true",
    "a.yaml,aa.yaml,false"
  })
  void globsMatchAsInGitignore(String glob, String path, boolean matches) {
    assertThat(FileFilter.glob(glob.replace(';', ',')).matches(Path.of(path))).isEqualTo(matches);
  }

  @Test
  void excludeBeatsInclude() {
    write("p/a.yaml", "p/samples/a.yaml", "p/b.yaml");
    assertThat(
            gather(
                "p",
                new FileFilter(
                    List.of(FileFilter.glob("a.*")), List.of(FileFilter.glob("samples")))))
        .containsExactly("p/a.yaml");
    assertThat(problems()).isEmpty();
  }

  @Test
  void followsAKustomizationThatOnlyListsResources() {
    write("p/a.yaml", "p/unlisted.yaml", "base/b.yaml");
    new Workspace(folder).write("p/kustomization.yaml", "resources: [a.yaml, ../base]");
    new Workspace(folder)
        .write("base/kustomization.yaml", "kind: Kustomization\nresources: [b.yaml]");
    assertThat(gather("p", FileFilter.ALL)).containsExactly("p/a.yaml", "base/b.yaml");
    assertThat(problems())
        .containsExactly(
            "p/unlisted.yaml: warning: not used: the kustomization beside it does not list it");
  }

  @Test
  void followsBasesAndComponentsAfterResources() {
    write("p/a.yaml", "base/b.yaml", "extra/c.yaml");
    Workspace files = new Workspace(folder);
    files.write(
        "p/kustomization.yaml", "components: [../extra]\nbases: [../base]\nresources: [a.yaml]");
    files.write("base/kustomization.yaml", "bases: [b.yaml]");
    files.write("extra/kustomization.yaml", "kind: Component\nresources: [c.yaml]");
    assertThat(gather("p", FileFilter.ALL))
        .containsExactly("p/a.yaml", "base/b.yaml", "extra/c.yaml");
    assertThat(problems()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sortOptions: {order: fifo}|0",
        "generatorOptions: {disableNameSuffixHash: true}|0",
        "buildMetadata: [originAnnotations]|0",
        "patches: []|0",
        "commonLabels: {}|0",
        "namespace: \"\"|0",
        "namespace: shop|1",
        "buildMetadata: [managedByLabel]|1",
        "bases: [github.com/example/policies]|1",
        "components: [../renames]|1"
      })
  void acceptsOnlyFieldsThatLeaveTheObjectsAsTheyAre(String field, int errors) {
    write("p/a.yaml");
    new Workspace(folder).write("p/kustomization.yaml", "resources: [a.yaml]\n" + field);
    new Workspace(folder).write("renames/kustomization.yaml", "kind: Component\nnamePrefix: x-");
    assertThat(gather("p", FileFilter.ALL)).containsExactly("p/a.yaml");
    assertThat(problems()).hasSize(errors).allMatch(problem -> problem.contains(": error: "));
  }

  @Test
  void refusesAKustomizationThatDoesMore() {
    new Workspace(folder)
        .write("p/kustomization.yaml", "namePrefix: x-\nresources: ['https://example.com/base']");
    gather("p", FileFilter.ALL);
    assertThat(problems())
        .hasSize(2)
        .allMatch(
            problem ->
                problem.matches("p/kustomization.yaml:[12]: error: .*\"kustomize build\".*"));
  }
}
