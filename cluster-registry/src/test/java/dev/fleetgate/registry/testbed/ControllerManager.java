package dev.fleetgate.registry.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real kube-controller-manager. */
public final class ControllerManager implements AutoCloseable {
  private static final String PROGRAM = "kube-controller-manager";

  private final Process process;

  /**
   * Runs the controllers that make Pods and their claims, and the one that gives namespaces their
   * account. Each acts as its own service account.
   */
  public ControllerManager(ControlPlane api) throws IOException {
    this(api, api.admin().kubeconfig(), true);
  }

  /** All controllers act as {@code system:kube-controller-manager}. */
  public static ControllerManager asOneUser(ControlPlane api) throws IOException {
    Path kubeconfig = api.admin().kubeconfig();
    String user = "{as: 'system:kube-controller-manager', as-groups: ['system:masters'], token:";
    Files.writeString(kubeconfig, Files.readString(kubeconfig).replace("{token:", user));
    return new ControllerManager(api, kubeconfig, false);
  }

  private ControllerManager(ControlPlane api, Path kubeconfig, boolean serviceAccounts)
      throws IOException {
    process =
        Processes.run(
            api.folder(),
            Binaries.find(PROGRAM),
            List.of(
                "--kubeconfig=" + kubeconfig,
                "--controllers=serviceaccount,deployment,replicaset,replicationcontroller,"
                    + "daemonset,statefulset,job,cronjob,ephemeral-volume",
                "--use-service-account-credentials=" + serviceAccounts,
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
