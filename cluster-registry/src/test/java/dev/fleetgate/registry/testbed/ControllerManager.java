package dev.fleetgate.registry.testbed;

import java.io.IOException;
import java.util.List;

/** A real kube-controller-manager. Each controller acts as its own service account. */
public final class ControllerManager implements AutoCloseable {
  private static final String PROGRAM = "kube-controller-manager";

  private final Process process;

  /** Runs the controllers that make Pods, and the one that gives namespaces their account. */
  public ControllerManager(ControlPlane api) throws IOException {
    process =
        Processes.run(
            api.folder(),
            Binaries.find(PROGRAM),
            List.of(
                "--kubeconfig=" + api.admin().kubeconfig(),
                "--controllers=serviceaccount,deployment,replicaset,replicationcontroller,"
                    + "daemonset,statefulset,job,cronjob",
                "--use-service-account-credentials",
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=200",
                "--kube-api-burst=200"));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
