package dev.fleetgate.gateway.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.config.GitSettings;
import dev.fleetgate.gateway.git.HttpsGitServer.Behaviour;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fetching over HTTPS, SSH and from files, and the local copies. */
class GitTransportIT {
  private static final Identity CA = Identity.authority("git");
  private static final Identity SERVER = CA.server("CN=git");
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration ONE_SECOND = Duration.ofSeconds(1);

  @TempDir private Path folder;
  private Workspace workspace;
  private GitRepository repository;
  private String first;
  private GitLimits limits = GitLimits.DEFAULT;
  private int fetches;

  @BeforeEach
  void commit() throws IOException {
    workspace = new Workspace(folder);
    workspace.write("ca.crt", CA.pem());
    repository = GitRepository.create(folder.resolve("repository"));
    first = repository.write("a.yaml", "first").commit();
  }

  private static GitSettings settings(String url, GitRemote.Login login, String ref) {
    return new GitSettings(new GitRemote(url, login), ref, Duration.ofMillis(1));
  }

  private GitSettings local(String ref) {
    return settings(repository.url(), new GitRemote.Anonymous(), ref);
  }

  private GitSettings https(String url, boolean withToken, String ref) {
    Path token = withToken ? folder.resolve("token") : null;
    return settings(url, new GitRemote.Http("bot", null, token, folder.resolve("ca.crt")), ref);
  }

  private GitSettings ssh(String url, String key, String ref) {
    return settings(url, new GitRemote.Ssh(folder.resolve(key), folder.resolve("hosts")), ref);
  }

  /** The commit or the error, of one fetch into an empty folder. */
  private String fetch(GitSettings git) {
    try (GitRepositories all = new GitRepositories(folder.resolve("" + fetches++), limits, true)) {
      all.poll(List.of(git));
      all.awaitFirst(git, Deadline.in(MINUTE));
      return summary(all.stateOf(git));
    }
  }

  private static String summary(RefState state) {
    String error = state.failure() + state.refusal();
    return error.isEmpty() && state.tip() != null ? state.tip().commit() : error;
  }

  private static void expect(GitRepositories all, GitSettings git, String summary) {
    await()
        .atMost(MINUTE)
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(
            () -> {
              all.poll(List.of(git));
              assertThat(summary(all.stateOf(git))).isEqualTo(summary);
            });
  }

  private static String noise(int bytes) {
    byte[] random = new byte[bytes];
    new Random(bytes).nextBytes(random);
    return Base64.getMimeEncoder().encodeToString(random);
  }

  @Test
  void followsABranchOverHttpsWithATokenThatChangesAndDownloadsOnlyTheDifference()
      throws Exception {
    repository.write("old.bin", noise(300_000)).commit();
    repository.git("rm", "--quiet", "old.bin");
    String second = repository.write("kept.bin", noise(100_000)).commit();
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER);
        GitRepositories all = GitRepositories.in(folder)) {
      server.login = "bot:one";
      workspace.write("token", "\uFEFFone\r\n");
      GitSettings git = https(server.url(), true, "main");
      expect(all, git, second);

      server.login = "bot:two";
      expect(all, git, "the server refused the token (HTTP 401)");
      String third = repository.write("a.yaml", "third").commit();
      workspace.write("token", "two");
      expect(all, git, third);

      assertThat(server.packSizes).hasSize(2);
      assertThat(server.packSizes.get(0)).isBetween(100_000, 150_000);
      assertThat(server.packSizes.get(1)).isLessThan(2_000);
      try (CommitTree tree = all.storeOf(git.remote()).open(third, Path.of("r"))) {
        assertThat(tree.read(Path.of("r/kept.bin"), new Problems()).content())
            .asString()
            .isEqualTo(noise(100_000));
      }
    }
  }

  @Test
  void saysWhatIsWrongWithAnHttpsServerAndSendsTheTokenToNoOther() throws Exception {
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER);
        HttpsGitServer moved = new HttpsGitServer(repository, SERVER)) {
      GitSettings git = https(server.url(), true, "main");
      assertThat(fetch(git)).endsWith("token cannot be read: no such file or folder");
      workspace.write("token", "hunter2");
      server.login = "bot:hunter2";
      assertThat(fetch(https(server.url(), false, "main"))).contains("asks for a login");
      server.behaviour = Behaviour.LOGIN_PAGE;
      assertThat(fetch(git)).contains("not that of a Git server");

      server.redirectTo = moved.url();
      assertThat(fetch(git)).isEqualTo(first);
      moved.login = "bot:hunter2";
      assertThat(fetch(git)).contains("redirects to 127.0.0.1:", "gets no token");
      assertThat(moved.logins).containsOnly("");

      workspace.write("ca.crt", Identity.authority("other").pem());
      server.logins.clear();
      assertThat(fetch(git)).startsWith("TLS failed");
      assertThat(server.logins).isEmpty();
      workspace.write("ca.crt", "no certificate");
      assertThat(fetch(git)).endsWith("does not hold certificates in PEM");
    }
  }

  @Test
  void fetchesOverSshOnlyFromAKnownHost() throws Exception {
    String host = SshGitServer.generateKey(folder.resolve("host"), "ed25519", "");
    String key = SshGitServer.generateKey(folder.resolve("key"), "ed25519", "");
    String other = SshGitServer.generateKey(folder.resolve("other"), "ed25519", "");
    SshGitServer.generateKey(folder.resolve("locked"), "ecdsa", "passphrase");
    String rsa = SshGitServer.generateKey(folder.resolve("rsa"), "rsa", "");
    String second = repository.write("many-packets.bin", noise(300_000)).commit();
    Path authorized = workspace.write("authorized", key + rsa);
    try (SshGitServer server = new SshGitServer(repository, folder.resolve("host"), authorized)) {
      GitSettings git = ssh(server.url(), "key", "main");
      workspace.write("hosts", "git.example.com " + host);
      assertThat(fetch(git)).endsWith("hosts has no valid key for this host");
      assertThat(folder.resolve("hosts")).hasContent("git.example.com " + host);
      workspace.write("hosts", server.knownAs() + " " + other);
      assertThat(fetch(git)).endsWith("hosts has another key for this host");

      workspace.write("hosts", "# ours\r\n" + server.knownAs() + " " + host.strip() + "\r\n");
      workspace.write("key", Files.readString(folder.resolve("key")).strip());
      assertThat(fetch(git)).isEqualTo(second);
      assertThat(fetch(ssh(server.url(), "rsa", first))).isEqualTo(first);
      assertThat(fetch(ssh(server.url(), "other", "main")))
          .startsWith("the server refused the key");
      assertThat(fetch(ssh(server.url(), "locked", "main"))).contains("has a passphrase");
      assertThat(fetch(ssh(server.url(), "key.pub", "main"))).endsWith("a private SSH key");
    }
  }

  @Test
  void aRefIsABranchATagOrACommit() throws Exception {
    repository.git("tag", "light");
    repository.git("tag", "--annotate", "--message=release", "v1");
    String hidden = repository.commit();
    String last = repository.commit();
    String absent = "1".repeat(40);
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER)) {
      assertThat(Stream.of("HEAD", "main", "refs/heads/main", "light", "v1", hidden))
          .map(ref -> fetch(local(ref)))
          .containsExactly(last, last, last, first, first, hidden);
      assertThat(Stream.of("HEAD", "v1", hidden, absent))
          .map(ref -> fetch(https(server.url(), false, ref)))
          .containsExactly(last, first, hidden, "there is no commit " + absent);
    }
    assertThat(fetch(local(last.substring(0, 8)))).endsWith("needs exactly 40 digits");
    repository.git("tag", "main", first);
    assertThat(fetch(local("main"))).contains("is both a branch and a tag");
    assertThat(fetch(settings(repository.url() + "x", new GitRemote.Anonymous(), "main")))
        .startsWith("there is no such repository");
  }

  @Test
  void endsAFetchThatIsSilentOrTrickles() throws Exception {
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER);
        ServerSocket silent = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
      limits = new GitLimits(ONE_SECOND, MINUTE, 1 << 20, 1 << 20, 100, 0);
      SshGitServer.generateKey(folder.resolve("key"), "ed25519", "");
      workspace.write("hosts", "# none");
      String address = "://127.0.0.1:" + silent.getLocalPort() + "/policies.git";
      assertThat(List.of(https("https" + address, false, "main"), ssh("ssh" + address, "key", "x")))
          .map(this::fetch)
          .containsOnly("the server did not answer within 1 s");

      server.behaviour = Behaviour.TRICKLE;
      limits = new GitLimits(MINUTE, ONE_SECOND, 1 << 20, 1 << 20, 100, 0);
      assertThat(fetch(https(server.url(), false, "main")))
          .isEqualTo("the fetch took longer than 1 s");
      await()
          .atMost(MINUTE)
          .until(
              () ->
                  Thread.getAllStackTraces().keySet().stream()
                      .noneMatch(thread -> thread.getName().equals("fleetgate-git")));
    }
  }

  @Test
  void refusesACommitThatIsTooLargeAndDoesNotDownloadItAgain() throws Exception {
    repository.write("big.bin", noise(1_500_000)).commit();
    limits = new GitLimits(MINUTE, MINUTE, 8 << 20, 1 << 20, 100, 0);
    assertThat(fetch(local("main"))).isEqualTo("the commit has a file that is larger than 1 MiB");
    limits = new GitLimits(MINUTE, MINUTE, 8 << 20, 8 << 20, 3, 0);
    assertThat(fetch(local("main"))).startsWith("the download has more than 3 files");

    limits = new GitLimits(MINUTE, MINUTE, 1 << 20, 8 << 20, 100, 0);
    String tooLarge = fetch(local("main"));
    assertThat(tooLarge).startsWith("the download is larger than 1 MiB");
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER);
        GitRepositories all = new GitRepositories(folder.resolve("git"), limits, false)) {
      GitSettings git = https(server.url(), false, "main");
      expect(all, git, tooLarge);
      repository.git("reset", "--quiet", "--hard", first);
      expect(all, git, first);
      assertThat(server.packSizes).filteredOn(size -> size > 1 << 20).hasSize(1);
    }
  }

  @Test
  void refusesACommitThatWouldExhaustMemoryOrTheDiskButNotAChangeToALargeFile() throws Exception {
    String large = noise(3_200_000);
    String one = repository.write("one.bin", large).commit();
    limits = new GitLimits(MINUTE, MINUTE, 16 << 20, 16 << 20, 100, 0);
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER);
        GitRepositories all = new GitRepositories(folder.resolve("git"), limits, false)) {
      GitSettings git = https(server.url(), false, "main");
      expect(all, git, one);
      expect(all, git, repository.write("one.bin", large + "changed").commit());

      repository.write("similar.bin", large + "other").commit();
      assertThat(fetch(git)).contains("take more than 4 MiB of memory");
    }
    limits = new GitLimits(MINUTE, MINUTE, 16 << 20, 16 << 20, 100, 1L << 60);
    assertThat(fetch(local("main"))).contains("free on the disk");
    assertThat(fetch(local(first))).isEqualTo(first);

    repository.git("reset", "--quiet", "--hard", first);
    repository.write("blank.bin", " ".repeat(9 << 20)).commit();
    limits = new GitLimits(MINUTE, MINUTE, 1 << 20, 16 << 20, 100, 0);
    assertThat(fetch(local("main"))).startsWith("the download unpacks to more than 8 MiB");
  }

  @Test
  void refusesAListOfRefsThatIsTooLong() throws Exception {
    StringBuilder tags = new StringBuilder();
    for (int i = 0; i < 2000; i++) {
      tags.append(first).append(" refs/tags/main-").append(i).append('\n');
    }
    repository.write(".git/packed-refs", tags.toString());
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER)) {
      GitSettings git = https(server.url(), false, "main");
      assertThat(fetch(git)).isEqualTo(first);
      limits = new GitLimits(MINUTE, MINUTE, 1 << 20, 1 << 20, 100, 0);
      assertThat(fetch(git)).startsWith("the server lists too many branches and tags");
    }
  }

  @Test
  void scansEveryPackThatGitWritesAndRefusesADamagedOne() throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder(noise(20_000));
    for (int i = 0; i < 60; i++) {
      text.insert(random.nextInt(text.length()), noise(random.nextInt(3000)));
      repository.write(i + ".txt", text.toString()).write("small/" + i, noise(i));
    }
    repository.commit();
    for (String deltas : List.of("--delta-base-offset", "--no-delta-base-offset")) {
      Process git = repository.command("pack-objects", "-q", "--all", "--stdout", deltas).start();
      git.getOutputStream().close();
      byte[] pack = git.getInputStream().readAllBytes();
      Deadline due = Deadline.in(MINUTE);
      assertThat(PackScan.memoryFor(new ByteArrayInputStream(pack), limits, due))
          .isBetween((long) text.length(), 60L * text.length());
      for (int i = 0; i < 20; i++) {
        InputStream cut = new ByteArrayInputStream(pack, 0, random.nextInt(pack.length - 20));
        assertThatThrownBy(() -> PackScan.memoryFor(cut, limits, due))
            .hasMessage("the download is damaged or incomplete");
      }
    }
  }

  @Test
  void aRefWhoseDownloadNeverEndsDoesNotStarveTheOthers() throws Exception {
    repository.git("branch", "quick");
    String slow = repository.write("a.yaml", "slow").commit();
    try (HttpsGitServer server = new HttpsGitServer(repository, SERVER)) {
      server.slowCommit = slow;
      GitRemote remote = https(server.url(), false, "main").remote();
      RepositoryFetch fetch =
          new RepositoryFetch(remote, new CommitStore(folder.resolve("git"), remote.url()), limits);
      Map<String, RefState> refs =
          Maps.toMap(List.of("main", "quick"), ref -> new RefState(null, "", "", null));
      await()
          .atMost(MINUTE)
          .until(
              () -> summary(fetch.run(refs, Set.of(), Deadline.in(ONE_SECOND)).get("quick")),
              first::equals);
    }
  }

  @Test
  void twoReplicasShareAFolderThatStaysSmall() throws IOException {
    GitSettings git = local("main");
    Path forgotten = Files.createDirectories(folder.resolve("git/" + "0".repeat(32)));
    Files.setLastModifiedTime(forgotten, FileTime.fromMillis(1000));
    try (GitRepositories one = GitRepositories.in(folder);
        GitRepositories two = GitRepositories.in(folder)) {
      List.of(one, two).forEach(each -> each.keep(Set.of(first)));
      expect(one, git, first);
      String commit = first;
      for (int i = 0; i < 5; i++) {
        commit = repository.write("a.yaml", "version " + i).commit();
        two.poll(List.of(git));
        expect(one, git, commit);
        expect(two, git, commit);
      }
      CommitStore store = one.storeOf(git.remote());
      assertThat(List.of(first, commit)).allMatch(store::has);
      try (CommitTree tree = store.open(commit, Path.of("r"))) {
        assertThat(tree.read(Path.of("r/a.yaml"), new Problems()).content())
            .asString()
            .isEqualTo("version 4");
      }
      assertThat(forgotten).doesNotExist();
      assertThat(folder.resolve("git").toFile().listFiles()[0].list())
          .filteredOn(GitSettings::isCommit)
          .hasSizeLessThanOrEqualTo(3);
    }
  }
}
