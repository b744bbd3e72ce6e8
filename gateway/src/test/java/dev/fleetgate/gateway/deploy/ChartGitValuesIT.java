package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ChartGitValuesIT {
  @Test
  void setsBelowTheRepositorysPathAreFetchedWithoutASidecar() throws Exception {
    String rendered =
        Programs.run(
                "helm template fleetgate config/chart --set policies.git.image=sidecar-image"
                    + ",policies.git.repository=http://git.example.com/p.git"
                    + ",policies.git.passwordSecret=login,policySets[0].name=team"
                    + ",policySets[0].path=/etc/fleetgate/policies/git/current/teams/a")
            .orFail();
    assertThat(rendered)
        .contains(
            "path: teams/a",
            "url: http://git.example.com/p.git",
            "allowUnencryptedToken: true",
            "tokenFile: /etc/fleetgate/git/login/password",
            "mountPath: /etc/fleetgate/git/login")
        .doesNotContain("sidecar-image", "initContainers");
  }

  @Test
  void valuesThatTheGatewayWouldRefuseFailBeforeTheUpgrade() {
    String helm = "helm template fleetgate config/chart --set policies.git.repository=https://";
    assertThatThrownBy(() -> Programs.run(helm + "bot:secret@git.example.com/p.git").orFail())
        .hasMessageContaining("must hold no password");
    String snapshot =
        ",clusters[0].name=a,clusters[0].auth=none,clusters[0].snapshot=../policies/git/current/a.yaml";
    assertThatThrownBy(() -> Programs.run(helm + "git.example.com/p.git" + snapshot).orFail())
        .hasMessageContaining("only policySets can read");
  }
}
