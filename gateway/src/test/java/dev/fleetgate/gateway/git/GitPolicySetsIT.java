package dev.fleetgate.gateway.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.git.HttpsGitServer.Behaviour;
import dev.fleetgate.gateway.policyset.Bundle;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetStatus;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.PolledFleet;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Policy sets from Git, in a running fleet and in commands. */
class GitPolicySetsIT {
  private static final Identity CA = Identity.authority("git");
  private static final String SECRET =
      "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: shop}, stringData: {k: sesame}}";

  @TempDir private Path folder;
  private Workspace workspace;
  private GitRepository repository;
  private HttpsGitServer server;
  private String first;
  private Path config;
  private PolledFleet fleet;

  @BeforeEach
  void commit() throws Exception {
    workspace = new Workspace(folder);
    workspace.write("cluster.yaml", Workspace.shop("gold"));
    workspace.write("ca.crt", CA.pem());
    workspace.write("token", "hunter2");
    repository = GitRepository.create(folder.resolve("policies"));
    first = repository.write("fleet/a.yaml", policy("first")).commit();
    server = new HttpsGitServer(repository, CA.server("CN=git"));
    server.login = "git:hunter2";
  }

  @AfterEach
  void stop() {
    if (fleet != null) {
      fleet.close();
    }
    server.close();
  }

  private static String policy(String name) {
    return Workspace.policy(name, "Deny", "validations: [{expression: 'true'}]");
  }

  private String local(String name, String more) {
    return "{name: %s, git: {url: '%s', ref: main, interval: 100ms}, %s}"
        .formatted(name, repository.url(), more);
  }

  private String remote(String name, String more) {
    return "{name: %s, git: {url: '%s', interval: 100ms, tokenFile: token, caFile: ca.crt}, %s}"
        .formatted(name, server.url(), more);
  }

  private void configure(String... sets) {
    config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: 0, url: "https://gate.example.com"}
            clusters: [{name: one, snapshot: cluster.yaml, auth: none}]
            policySets: [%s]
            """
                .formatted(String.join(", ", sets)));
  }

  private void start() throws CannotRunException {
    if (fleet != null) {
      fleet.close();
      fleet = null;
    }
    fleet = new PolledFleet(config);
  }

  private void eventually(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(
            () -> {
              fleet.poll(1);
              check.run();
            });
  }

  private void expect(String state, String revision, String... errors) {
    eventually(
        () -> {
          SetStatus set = fleet.now().policySets().get(0);
          assertThat(EnumNames.of(set.state()) + " " + set.revision())
              .isEqualTo(state + " " + revision);
          assertThat(set.errors()).map(Problem::message).containsExactly(errors);
        });
  }

  private PolicyIndex policies() {
    return fleet.cluster("one").policies().engine().policies();
  }

  private List<String> names() {
    return policies().all().stream().map(each -> each.policy().name()).toList();
  }

  private Value gitStatus() {
    return fleet.now().policySets().get(0).describe().at("git");
  }

  private Problems check() {
    Problems problems = new Problems();
    CompiledConfig.read(config, Map.of(), new FileWatch(), problems);
    return problems;
  }

  @Test
  void followsCommitsForcePushesAndADeletedRef() throws CannotRunException {
    configure(local("fleet", "path: fleet"));
    start();
    assertThat(fleet.now().revision()).isEqualTo(first);
    PolicyIndex compiled = policies();

    expect("current", repository.write("README.md", "elsewhere").commit());
    assertThat(policies()).isSameAs(compiled);

    String second = repository.write("fleet/a.yaml", policy("second")).commit();
    expect("current", second);
    assertThat(names()).containsExactly("second/second");

    repository.git("mv", "fleet", "moved");
    expect("stale", second, "commit " + repository.commit() + " has no such file or folder");

    repository.git("reset", "--quiet", "--hard", first);
    expect("current", first);
    assertThat(names()).containsExactly("first/first");

    repository.git("branch", "--move", "renamed");
    String gone = ": there is no branch or tag \"main\"";
    expect("stale", first, "cannot be fetched from " + repository.url() + gone);
    assertThat(check().errors()).singleElement().asString().endsWith(gone);
    repository.git("branch", "--move", "main");
    expect("current", first);
  }

  @Test
  void servesTheLastGoodCommitWhileGitIsDownAlsoAtAStartAndInCommands() throws Exception {
    configure(remote("fleet", "path: fleet"));
    server.behaviour = Behaviour.FAIL;
    assertThatThrownBy(this::start).isInstanceOf(CannotRunException.class);
    assertThat(check().errors()).singleElement().asString().contains(server.url(), "503");

    server.behaviour = Behaviour.SERVE;
    String good = repository.write("fleet/secret.yaml", SECRET).commit();
    start();
    for (int i = 0; i < 3; i++) {
      String broken = repository.write("fleet/a.yaml", "kind: [" + i).commit();
      eventually(() -> assertThat(gitStatus().at("commit").text()).isEqualTo(broken));
    }
    server.behaviour = Behaviour.FAIL;
    eventually(() -> assertThat(gitStatus().at("error").text()).contains("503"));

    start();
    expect("current", good);
    eventually(
        () -> assertThat(Json.text(gitStatus())).contains("503", "\"up\":false", "fetchedAt"));
    assertThat(Json.text(gitStatus())).doesNotContain("hunter2");
    assertThat(fleet.now().compiled().sources().policySets().get("fleet").files())
        .hasSize(2)
        .noneMatch(SourceFile::blanked);
    Problems problems = check();
    assertThat(problems.errors()).isEmpty();
    assertThat(problems.all()).anyMatch(each -> each.message().endsWith("good commit, " + good));

    server.behaviour = Behaviour.SERVE;
    expect("current", repository.write("fleet/a.yaml", policy("mended")).commit());

    server.behaviour = Behaviour.FAIL;
    configure(remote("fleet", "path: another"));
    assertThat(check().errors()).singleElement().asString().contains("503");
  }

  @Test
  void setsShareAFetchAndAHangingRepositoryHoldsUpNoOther() throws Exception {
    String both = repository.write("team/a.yaml", policy("own")).commit();
    workspace.write("disk/a.yaml", policy("disk"));
    String onDisk = "{name: disk, path: disk}";
    configure(onDisk);
    start();
    configure(
        remote("fleet", "path: fleet"), remote("team", "path: team, namespaces: [a]"), onDisk);
    eventually(() -> assertThat(names()).contains("first/first", "own/own"));
    assertThat(server.packSizes).hasSize(1);
    assertThat(fleet.now().errors()).isEmpty();

    server.behaviour = Behaviour.TRICKLE;
    start();
    assertThat(fleet.now().revision()).isEqualTo(both);
    workspace.write("disk/a.yaml", policy("edited"));
    eventually(() -> assertThat(names()).contains("first/first", "edited/edited"));
    assertThat(gitStatus().at("error").isNull()).as("the first fetch still runs").isTrue();
  }

  @Test
  void aCommandStartsNoProcessAndLeavesNothingBehind() throws IOException {
    repository.write("more/a.yaml", policy("more")).commit();
    configure(local("fleet", "path: fleet"), remote("more", "path: more"));
    Path home = workspace.write("home/.gitconfig", "[not a configuration").getParent();
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    List<String> options = new ArrayList<>(Jar.QUICK_START);
    options.addAll(
        List.of(
            "-Xlog:class+load:file=classes.log",
            "-Duser.home=" + home,
            "-Djava.io.tmpdir=" + temporary));
    try (Jar jar = new Jar(folder, options, "check", "--config", "fleetgate.yaml")) {
      assertThat(jar.exitStatus()).as(jar.out() + jar.err()).isZero();
    }
    assertThat(Files.readAllLines(folder.resolve("classes.log")))
        .anyMatch(line -> line.contains("org.eclipse.jgit"))
        .noneMatch(line -> line.contains("java.lang.ProcessImpl"));
    assertThat(home.toFile().list()).containsExactly(".gitconfig");
    assertThat(temporary).isEmptyDirectory();
    assertThat(folder.resolve("kept")).doesNotExist();
  }

  @Test
  void replacesADamagedCopy() throws Exception {
    repository.write("more/a.yaml", policy("more")).commit();
    configure(remote("fleet", "path: fleet"));
    start();
    damageCopies();
    configure(remote("fleet", "path: fleet"), remote("more", "path: more"));
    eventually(() -> assertThat(names()).containsExactly("first/first", "more/more"));
    assertThat(server.packSizes).hasSize(2);

    damageCopies();
    expect("current", repository.write("fleet/b.yaml", policy("second")).commit());
    assertThat(names()).containsExactly("first/first", "second/second", "more/more");
  }

  /** With these zeros, JGit would inflate past the end of the pack, forever. */
  private void damageCopies() throws IOException {
    File repositoryFolder = folder.resolve("kept/git").toFile().listFiles()[0];
    for (File copy : repositoryFolder.listFiles(File::isDirectory)) {
      for (File pack :
          new File(copy, "objects/pack").listFiles((in, name) -> name.endsWith(".pack"))) {
        assertThat(pack.setWritable(true)).isTrue();
        try (RandomAccessFile file = new RandomAccessFile(pack, "rw")) {
          file.seek(file.length() - 60);
          file.write(new byte[30]);
        }
      }
    }
  }

  @Test
  void aSetReadsTheSameFromGitAsFromAFolder() throws IOException {
    repository
        .write("fleet/notes.md", "not a policy")
        .write("fleet/.hidden/a.yaml", "kind: [")
        .write("fleet/drafts/a.yaml", "kind: [")
        .write("fleet/a-b.yaml", "\uFEFF" + policy("saved").replace("\n", "\r\n"))
        .write("fleet/a/b.yaml", policy("nested"))
        .write("fleet/k/kustomization.yaml", "resources: [../../base, ./listed.yaml]")
        .write("fleet/k/listed.yaml", policy("listed"))
        .write("fleet/k/unlisted.yaml", policy("unlisted"))
        .write("base/a.yaml", policy("base"))
        .write("shared/a.yaml", policy("shared"))
        .link("fleet/shared", "../shared")
        .link("fleet/twice.yaml", "shared/../base/a.yaml")
        .link("fleet/loop", ".")
        .link("fleet/dangling", "nowhere")
        .commit();
    configure("{name: fleet, path: policies/fleet, exclude: drafts}");
    List<String> fromFolder = read();
    configure(local("fleet", "path: /fleet/, exclude: drafts"));
    assertThat(read()).hasSizeGreaterThan(8).isEqualTo(fromFolder);
  }

  private List<String> read() {
    Problems problems = new Problems();
    CompiledConfig compiled = CompiledConfig.load(config, new FileWatch(), problems);
    assertThat(problems.errors()).isEmpty();
    Bundle bundle = compiled.sources().policySets().get("fleet");
    return Stream.concat(
            bundle.files().stream().map(file -> file.name() + " " + file.content().length),
            problems.all().stream().map(Problem::toString))
        .map(text -> text.replace(folder + "/", ""))
        .sorted()
        .toList();
  }

  @Test
  void refusesASmallCommitThatHoldsAMillionFiles() throws IOException {
    String entry = "100644 blob " + repository.git("rev-parse", "HEAD:fleet/a.yaml");
    String tree = "";
    for (int depth = 0; depth < 3; depth++) {
      StringBuilder entries = new StringBuilder();
      for (int i = 0; i < 100; i++) {
        entries.append(entry).append('\t').append(i).append('\n');
      }
      tree = treeOf(entries.toString());
      entry = "040000 tree " + tree;
    }
    repository.git("update-ref", "HEAD", repository.git("commit-tree", "-m", "many", tree));
    configure(local("fleet", "include: '*.yaml'"));
    assertThat(check().errors()).singleElement().asString().contains("100000 files and folders");
  }

  @Test
  void refusesFoldersWhoseHiddenEntriesTogetherWouldFillTheHeap() throws IOException {
    String blob = "100644 blob " + repository.git("rev-parse", "HEAD:fleet/a.yaml");
    StringBuilder entries = new StringBuilder();
    for (int i = 0; i < 20_000; i++) {
      entries.append(blob).append("\t.").append("x".repeat(200)).append(i).append('\n');
    }
    String inner = treeOf(entries.toString());
    String outer = treeOf(entries + "040000 tree " + inner + "\tinner\n");
    repository.git("update-ref", "HEAD", repository.git("commit-tree", "-m", "wide", outer));
    configure(local("team", "namespaces: [a]"));
    assertThat(check().errors()).singleElement().asString().contains("too many entries");
  }

  @Test
  void refusesTwoNamesThatDifferOnlyInTheirEncoding() throws IOException {
    String blob = "100644 blob " + repository.git("rev-parse", "HEAD:fleet/a.yaml") + "\t";
    String tree = treeOf(blob + "\"\\351.yaml\"\n" + blob + "\"\\303\\251.yaml\"\n");
    repository.git("update-ref", "HEAD", repository.git("commit-tree", "-m", "twice", tree));
    configure(local("fleet", "path: ."));
    assertThat(check().errors()).singleElement().asString().contains("two files whose names");
  }

  private String treeOf(String entries) throws IOException {
    File listing = workspace.write("entries", entries).toFile();
    return repository.command("mktree").redirectInput(listing).start().inputReader().readLine();
  }

  @Test
  void namesEachFileThatCannotBeUsed() throws IOException {
    Path outside = workspace.write("outside.yaml", policy("outside"));
    repository
        .write(
            "fleet/lfs.yaml", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
        .write("fleet/k/kustomization.yaml", "resources: [../../../outside.yaml]")
        .write("team/a.yaml", policy("own"))
        .link("team/fleet.yaml", "../fleet/a.yaml")
        .link("fleet/absolute.yaml", outside.toString())
        .link("fleet/relative", "../..")
        .link("fleet/self.yaml", "self.yaml");
    try (RandomAccessFile huge = new RandomAccessFile(folder + "/policies/fleet/huge.yaml", "rw")) {
      huge.setLength(SourceFile.MAX_BYTES + 1);
    }
    repository.git("-c", "core.compression=1", "add", "--all");
    for (String name : List.of("fleet/vendor", "fleet/ignored")) {
      repository.git("update-index", "--add", "--cacheinfo", "160000," + first + "," + name);
    }
    repository.commitStaged();
    configure(
        remote("fleet", "path: fleet, include: '*.yaml', exclude: ignored"),
        remote("team", "path: team, namespaces: [a]"));
    assertThat(check().errors())
        .map(error -> error.location().file() + ": " + error.message().split(";")[0])
        .containsExactlyInAnyOrder(
            "policies.git/fleet/absolute.yaml: leads out of the repository",
            "policies.git/fleet/relative: leads out of the repository",
            "policies.git/fleet/k/../../../outside.yaml: leads out of the repository",
            "policies.git/fleet/self.yaml: cannot be read: too many levels of symbolic links",
            "policies.git/fleet/huge.yaml: is larger than 64 MiB",
            "policies.git/fleet/lfs.yaml: is stored in Git LFS, which is not fetched",
            "policies.git/fleet/vendor: needs the submodule \"vendor\", and submodules are not fetched",
            "policies.git/team/fleet.yaml: leads out of the folder of a tenant's policy set");
  }
}
