package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ChartGitValuesIT {
  @Test
  void setsBelowTheRepositorysPathAreFetchedWithoutASidecar() throws Exception {
    String rendered =
        Programs.run(
                "helm template fleetgate config/chart --set policies.git.image=sidecar-image"
                    + ",policies.git.repository=https://git.example.com/p.git"
                    + ",policies.git.passwordSecret=login,policySets[0].name=team"
                    + ",policySets[0].path=/etc/fleetgate/policies/git/current/teams/a")
            .orFail();
    assertThat(rendered)
        .contains(
            "path: teams/a",
            "url: https://git.example.com/p.git",
            "tokenFile: /etc/fleetgate/git/login/password",
            "mountPath: /etc/fleetgate/git/login")
        .doesNotContain("sidecar-image", "initContainers");
  }
}
