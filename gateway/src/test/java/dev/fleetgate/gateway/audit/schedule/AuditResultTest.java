package dev.fleetgate.gateway.audit.schedule;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.fleetgate.gateway.audit.AuditCpuLimiter;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.UnreadableCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditResultTest {
  private final List<String> calls = new ArrayList<>();
  private ClusterState state;

  @Test
  @SuppressWarnings("unchecked")
  void aStateThatIsRetiredUnderAnAuditClosesAfterIt(@TempDir Path folder) {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/all.yaml", Workspace.denyAll("no"));
    Path config = workspace.configure("{name: one, snapshot: one.yaml, auth: none}");
    CompiledConfig compiled =
        requireNonNull(CompiledConfig.load(config, new FileWatch(), new Problems()));
    Cluster<Value> cluster = new UnreadableCluster<>("down");
    state =
        new ClusterState(
            Reflection.newProxy(
                Cluster.class,
                (proxy, method, arguments) -> {
                  calls.add(method.getName());
                  if (method.getName().equals("settled")) {
                    state.close();
                  }
                  return method.invoke(cluster, arguments);
                }));

    AuditResult.run(
        compiled.clusters().get(0),
        state,
        state.facts(),
        compiled.audit(),
        new AuditCpuLimiter(1),
        List.of(),
        "");

    assertThat(calls).containsExactly("settled", "api", "close");
  }
}
