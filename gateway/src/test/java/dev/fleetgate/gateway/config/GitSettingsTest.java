package dev.fleetgate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitSettingsTest {
  private final Problems problems = new Problems();

  private PolicySetConfig read(String git, String path) {
    String text =
        """
        version: 1
        clusters: [{name: one, snapshot: one.yaml, auth: none}]
        policySets: [{name: fleet, git: {%s}, path: "%s"}]
        """
            .formatted(git, path == null ? "" : path);
    SourceFile file = new SourceFile("fleetgate.yaml", text.getBytes(UTF_8));
    return Config.read(Path.of(file.name()), file, problems).policySets().get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url: "https://h.example/a/p.git"                              | fleet    | p.git/fleet
          url: "https://org@h.example/My%20Team/_git/p/", tokenFile: t  | ./a/../b | p/b
          url: "http://localhost:3000/p", tokenFile: t                  |          | p
          url: "git@h.example:p.git", sshKeyFile: k, knownHostsFile: h  | /a/      | p.git/a
          url: "ssh://git@[::1]:22/p", sshKeyFile: k, knownHostsFile: h | .        | p
          url: "file:///srv/my policies/.git", ref: release/1.2         | a        | my policies/a
          """)
  void namesFilesForTheRepository(String git, String path, String name) {
    assertThat(read(git, path).path()).isEqualTo(Path.of(name));
    assertThat(problems.all()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url: "https://bot:hunter2@h.example/p"               | a    | must hold no password
          url: "https://bot:hunter2@h.example/p", tokenFile: t | a    | must hold no password
          url: "https://hunter2@h.example/p"                   | a    | must hold no password
          url: "ssh://bot:hunter2@h.example/p"                 | a    | must hold no password
          url: "https://bot:hunter2/x@h.example/p"             | a    | must be a URL
          url: "bot:hunter2@h.example:p"                       | a    | must be a URL
          url: "https://h.example/p?token=hunter2"             | a    | must be a URL
          url: "ftp://h.example/p"                             | a    | must be a URL
          url: "file://p"                                      | a    | must be a URL
          url: "file:///.git"                                  | ../a | leads out of the repository
          ref: main                                            | a    | must be a URL
          url: "http://h.example/p", tokenFile: t              | a    | unencrypted
          url: "http://h/p", tokenFile: t, allowUnencryptedToken: true | a | replace the policies
          url: "http://h.example/p"                            | a    | replace the policies
          url: "git@h.example:p", sshKeyFile: k                | a    | knownHostsFile
          url: "https://h.example/p", sshKeyFile: k            | a    | has no use without an ssh
          url: "https://h.example/p", username: bot            | a    | has no use without tokenFile
          url: "file:///p", tokenFile: t                       | a    | has no use without an https
          url: "file:///p", ref: "main~1"                      | a    | must be the name of a branch
          url: "file:///p", interval: 0s                       | a    | must be at least
          """)
  void saysWhatIsWrongWithoutQuotingAPassword(String git, String path, String message) {
    read(git, path);
    assertThat(problems.all())
        .singleElement()
        .asString()
        .contains(message)
        .doesNotContain("hunter2");
  }
}
