package dev.fleetgate.gateway.policyset.kustomize;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Joiner;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.config.KustomizeSettings;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.RevisionCodec;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileTree;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.gateway.testing.PolledFleet;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KustomizerTest {
  private static final String POLICY =
      Workspace.onCreate(
          "limit", "pods", "validations: [{expression: 'false', message: base}]", "");
  private static final String OVERLAY =
      """
      resources: [../base]
      labels: [{pairs: {env: prod}}]
      patches: [{path: message.yaml, target: {kind: ValidatingAdmissionPolicy}}]
      """;
  private static final String PATCH = "- {op: replace, path: /spec/validations/0/%s, value: '%s'}";

  @TempDir private Path folder;
  private Workspace workspace;
  private Problems problems = new Problems();

  @BeforeEach
  void writeOverlay() {
    workspace = new Workspace(folder);
    workspace.write("set/base/kustomization.yaml", "resources: [policy.yaml]");
    workspace.write("set/base/policy.yaml", POLICY);
    workspace.write("set/prod/kustomization.yaml", OVERLAY);
    workspace.write("set/prod/message.yaml", PATCH.formatted("message", "patched"));
  }

  private static Kustomizer using(Path program, BuildLimits limits) {
    return new Kustomizer(
        new KustomizeProgram(new KustomizeSettings(List.of(program.toString())), limits),
        Duration.ZERO);
  }

  private static Kustomizer kubectl() {
    return using(Binaries.find("kubectl"), BuildLimits.of(false));
  }

  private Path script(String body) throws IOException {
    Path script = workspace.write("bin/kubectl", "#!/bin/sh\n" + body + "\n");
    return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
  }

  /** As a tenant's set. */
  private List<Manifest> build(Kustomizer kustomizer) {
    problems = new Problems();
    return ManifestFiles.gatherConfined(
            folder.resolve("set"),
            FileFilter.ALL,
            FileTree.onDisk(new FileWatch()),
            kustomizer,
            problems)
        .stream()
        .flatMap(file -> Manifest.readAll(file, problems).stream())
        .toList();
  }

  private String errors() {
    return Joiner.on('\n').join(problems.errors()).replace(folder + "/", "");
  }

  private Path configure(String set) {
    workspace.write("state.yaml", Workspace.shop("gold"));
    return workspace.write(
        "fleetgate.yaml",
        "{version: 1, stateDir: kept, clusters: [{name: one, snapshot: state.yaml, auth: none}], policySets: [{name: all, %s}]}"
            .formatted(set));
  }

  private String allowed() {
    return ", kustomize: " + Binaries.find("kubectl");
  }

  @Test
  void givesWhatKustomizeGivesForTheOriginalFiles() throws IOException, InterruptedException {
    workspace.write(
        "set/prod/kustomization.yaml",
        "\uFEFF"
            + OVERLAY.replace("\n", "\r\n")
            + """
            components: [../strict]
            namespace: shop
            configMapGenerator: [{name: params, files: [data/a.txt, b=data/a.txt], envs: [.env]}]
            transformers: [note.yaml, "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: x-, fieldSpecs: [{kind: ConfigMap, path: metadata/name}]}"]
            patchesStrategicMerge:
              - |
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: limit}
                spec: {failurePolicy: Ignore}
            """);
    workspace.write(
        "set/strict/kustomization.yaml",
        "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, commonAnnotations: {strict: 'é😀'}}");
    workspace.write("set/prod/data/a.txt", "text\n");
    workspace.write("set/prod/.env", "KEY=value\n");
    workspace.write(
        "set/prod/note.yaml",
        "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: note}\npath: warn.yaml\ntarget: {kind: ValidatingAdmissionPolicyBinding}");
    workspace.write(
        "set/prod/warn.yaml", "- {op: add, path: /spec/validationActions/-, value: Audit}");
    Process direct =
        new ProcessBuilder(Binaries.find("kubectl").toString(), "kustomize", folder + "/set/prod")
            .start();
    List<Value> expected =
        Documents.read(new SourceFile("out", direct.getInputStream().readAllBytes()), problems)
            .stream()
            .map(Field::value)
            .toList();
    assertThat(direct.waitFor()).isZero();

    List<Manifest> built = build(kubectl());
    assertThat(problems.all()).isEmpty();
    assertThat(built.stream().map(each -> each.root().value()))
        .hasSize(3)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void isRefusedWithAdviceUnlessTheSetAllowsIt() {
    assertThat(Ran.command("check", configure("path: set/prod")).expect(1).out())
        .contains("kustomization.yaml:2: error: labels: needs a build", "\"kustomize: true\"");
  }

  @Test
  void errorsNameTheFileAndLineThatTheUserWrote() {
    Path config = configure("path: set/prod" + allowed());
    workspace.write("set/prod/message.yaml", PATCH.formatted("expression", "1 +"));
    assertThat(Ran.command("check", config).expect(1).out())
        .contains("set/base/policy.yaml (built):8: error: spec.validations[0].expression");

    workspace.write("set/base/kustomization.yaml", "resources: [policy.yaml, again.yaml]");
    workspace.write("set/base/again.yaml", POLICY);
    assertThat(Ran.command("check", config).expect(1).out())
        .contains("error: kustomize failed: ", "set/base/again.yaml", "already registered")
        .doesNotContain("input-", "folder-", "fleetgate-kustomize");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      resources: ['https://git.invalid/base']|is remote
      resources: [git.invalid/org/base]|fetches nothing remote
      patches: [{path: 'http://git.invalid/p.yaml'}]|is remote
      patches: [{Path: message.yaml}]|unknown key
      Resources: [../base]|unknown key
      configMapGenerator: [{name: a, files: [../../outside]}]|leads out of the folder
      configMapGenerator: [{name: a, envs: [../../missing]}]|leads out of the folder
      secretGenerator: [{name: a, files: [k=link]}]|leads out of the folder
      openapi: {path: link}|leads out of the folder
      transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: link}']|leads out of the folder
      transformers: ['{apiVersion: example.com/v1, kind: Mine}']|runs no plugins
      generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator}']|is not supported
      helmCharts: [{name: a}]|does not run Helm
      resources: [.]|makes a cycle
      """)
  void startsNoProgramForWhatABuildMayNotUse(String kustomization, String error)
      throws IOException {
    Files.createSymbolicLink(folder.resolve("set/prod/link"), workspace.write("outside", "a: b"));
    workspace.write("set/prod/kustomization.yaml", kustomization);
    assertThat(build(using(script(": > " + folder + "/ran"), BuildLimits.of(true)))).isEmpty();
    assertThat(errors()).startsWith("set/prod/kustomization.yaml:1: error: ").contains(error);
    assertThat(folder.resolve("ran")).doesNotExist();
  }

  @Test
  void runsWithoutTheEnvironmentAndAgainOnlyForAFileThatItUsed() throws IOException {
    Path log = folder.resolve("log");
    Kustomizer kustomizer =
        using(
            script(
                "{ echo run; export -p; } >> %s; exec %s \"$@\""
                    .formatted(log, Binaries.find("kubectl"))),
            BuildLimits.of(true));
    build(kustomizer);
    workspace.write("set/prod/README.md", "unused");
    assertThat(build(kustomizer)).hasSize(2);
    assertThat(Files.readAllLines(log))
        .containsOnlyOnce("run")
        .allMatch(
            line ->
                line.matches("run|.* (HOME|PATH|GOMAXPROCS|GOMEMLIMIT|PWD|OLDPWD|SHLVL|_)\\b.*"));

    workspace.write("set/base/policy.yaml", POLICY.replace("pods", "services"));
    assertThat(Json.text(build(kustomizer).get(0).root().value())).contains("services", "patched");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      while :; do :; done|1|did not finish in 1 s
      while :; do printf %9999s x; done|60|output is larger than 1 MiB
      a=x; while [ ${#a} -lt 20000000 ]; do a=$a$a; done; while :; do :; done|60|more than 8 MiB of memory
      """)
  void endsAProgramThatPassesALimit(String body, int seconds, String error) throws IOException {
    BuildLimits limits =
        new BuildLimits(Duration.ofSeconds(seconds), 1 << 20, 8 << 20, new Semaphore(1));
    build(using(script("echo $$ > " + folder + "/pid; " + body), limits));
    assertThat(errors()).contains("set/prod/kustomization.yaml: error: cannot be built", error);
    assertThat(ProcessHandle.of(Long.parseLong(Files.readString(folder.resolve("pid")).strip())))
        .isEmpty();
  }

  @Test
  void anErrorQuotesNoSecret() {
    workspace.write(
        "set/prod/kustomization.yaml", "secretGenerator: [{name: a, literals: [hunter2]}]");
    build(kubectl());
    assertThat(errors()).contains("could quote a Secret").doesNotContain("hunter2");
  }

  @Test
  void aGatewayFollowsTheBaseAndRestartsWithTheLastGoodBuild() throws CannotRunException {
    Path config = configure("path: set/prod" + allowed());
    try (PolledFleet fleet = new PolledFleet(config)) {
      workspace.write("set/base/policy.yaml", POLICY + POLICY.replace("limit", "second"));
      fleet.poll(3);
      assertThat(fleet.cluster("one").policies().engine().policies().size()).isEqualTo(2);
    }
    workspace.write("set/prod/kustomization.yaml", "resources: [gone.yaml]");
    try (PolledFleet fleet = new PolledFleet(config)) {
      assertThat(fleet.cluster("one").policies().engine().policies().size()).isEqualTo(2);
    }
  }

  @Test
  void buildsACommitButNothingOutsideItsRepository() throws IOException {
    GitRepository repository = GitRepository.create(folder.resolve("repository"));
    repository
        .write("base/kustomization.yaml", "resources: [policy.yaml]")
        .write("base/policy.yaml", POLICY)
        .write("prod/kustomization.yaml", OVERLAY)
        .write("prod/message.yaml", PATCH.formatted("message", "from git"))
        .commit();
    Path config =
        configure(
            "path: prod, git: {url: '%s', ref: main}".formatted(repository.url()) + allowed());
    Path pod =
        workspace.write(
            "pod.yaml",
            "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {containers: [{name: a, image: a}]}}");
    assertThat(Ran.command("review", config, "--cluster", "one", pod).expect(1).out())
        .contains("from git");

    repository.write("prod/kustomization.yaml", "resources: [" + pod + "]").commit();
    assertThat(Ran.command("check", config).expect(1).out())
        .contains("leads out of the repository");
  }

  @Test
  void triesAgainWhileTheProgramIsMissing() throws IOException {
    Kustomizer kustomizer = using(folder.resolve("bin/kubectl"), BuildLimits.of(true));
    build(kustomizer);
    assertThat(errors()).contains("found no program");
    await().until(kustomizer::takeRetry);
    script("exec " + Binaries.find("kubectl") + " \"$@\"");
    assertThat(build(kustomizer)).hasSize(2);
    assertThat(kustomizer.takeRetry()).isFalse();
  }

  @Test
  void anIncludedOverlayBringsItsBaseAndNoOtherOverlay() {
    workspace.write(
        "set/dev/kustomization.yaml", "resources: [../base]\nconfigMapGenerator: [{name: dev}]");
    assertThat(
            Ran.command("check", configure("path: set, include: prod" + allowed())).expect(0).out())
        .isEqualTo("ok\n1 policy in force: 1 Kubernetes\n");
  }

  @Test
  void aRolloutsRevisionOpensWithoutItsFilesOrTheProgram() throws IOException {
    CompiledConfig compiled =
        requireNonNull(
            CompiledConfig.load(
                configure("path: set/prod" + allowed()), new FileWatch(), problems));
    SetVersion built = requireNonNull(compiled.linker().versionOf("all"));
    String stored = RevisionCodec.encode(built);
    MoreFiles.deleteRecursively(folder.resolve("set"), RecursiveDeleteOption.ALLOW_INSECURE);
    PolicySetConfig set = compiled.config().policySets().get(0);
    assertThat(
            built.isSameAs(
                RevisionCodec.decode(
                    stored, built.bundle().digest(), "", set, compiled.linker(), problems)))
        .isTrue();
  }
}
