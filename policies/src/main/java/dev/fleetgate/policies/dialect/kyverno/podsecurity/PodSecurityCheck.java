package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One check, in the order of Kyverno's messages. Kyverno runs a check at every version, even one
 * from before Kubernetes had it; the version only picks among its later forms.
 */
enum PodSecurityCheck {
  PRIVILEGE_ESCALATION(
      false, PodSecurityControl.PRIVILEGE_ESCALATION, "allowPrivilegeEscalation != false"),
  APP_ARMOR(true, PodSecurityControl.APP_ARMOR, "forbidden AppArmor profile"),
  BASELINE_CAPABILITIES(true, PodSecurityControl.CAPABILITIES, "non-default capabilities"),
  RESTRICTED_CAPABILITIES(false, PodSecurityControl.CAPABILITIES, "unrestricted capabilities"),
  HOST_NAMESPACES(true, PodSecurityControl.HOST_NAMESPACES, "host namespaces"),
  HOST_PATHS(true, PodSecurityControl.HOST_PATH_VOLUMES, "hostPath volumes"),
  HOST_PORTS(true, PodSecurityControl.HOST_PORTS, "hostPort"),
  PROBE_HOSTS(true, null, "probe or lifecycle host"),
  PRIVILEGED(true, PodSecurityControl.PRIVILEGED_CONTAINERS, "privileged"),
  PROC_MOUNT(true, PodSecurityControl.PROC_MOUNT, "procMount"),
  VOLUME_TYPES(false, PodSecurityControl.VOLUME_TYPES, "restricted volume types"),
  NON_ROOT(false, PodSecurityControl.NON_ROOT, "runAsNonRoot != true"),
  NON_ROOT_USER(false, PodSecurityControl.NON_ROOT_USER, "runAsUser=0"),
  SE_LINUX(true, PodSecurityControl.SE_LINUX, "seLinuxOptions"),
  BASELINE_SECCOMP(true, PodSecurityControl.SECCOMP, "seccompProfile"),
  RESTRICTED_SECCOMP(false, PodSecurityControl.SECCOMP, "seccompProfile"),
  SYSCTLS(true, PodSecurityControl.SYSCTLS, "forbidden sysctls"),
  HOST_PROCESS(true, PodSecurityControl.HOST_PROCESS, "hostProcess");

  final boolean baseline;

  /** Null for the check that no exclusion can name. */
  final @Nullable PodSecurityControl control;

  private final String reason;

  PodSecurityCheck(boolean baseline, @Nullable PodSecurityControl control, String reason) {
    this.baseline = baseline;
    this.control = control;
    this.reason = reason;
  }

  /** The fields that break the check at that minor version of Kubernetes. */
  List<PodFieldError> run(PodView pod, int version) {
    pod.steps().take(2 + 4L * pod.containers().size());
    List<PodFieldError> errors = new ArrayList<>();
    switch (this) {
      case PRIVILEGE_ESCALATION -> RestrictedChecks.privilegeEscalation(pod, version, errors);
      case APP_ARMOR -> BaselineChecks.appArmor(pod, errors);
      case BASELINE_CAPABILITIES -> BaselineChecks.capabilities(pod, errors);
      case RESTRICTED_CAPABILITIES -> RestrictedChecks.capabilities(pod, version, errors);
      case HOST_NAMESPACES -> BaselineChecks.hostNamespaces(pod, errors);
      case HOST_PATHS -> BaselineChecks.hostPaths(pod, errors);
      case HOST_PORTS -> BaselineChecks.hostPorts(pod, errors);
      case PROBE_HOSTS -> BaselineChecks.probeHosts(pod, errors);
      case PRIVILEGED -> BaselineChecks.privileged(pod, errors);
      case PROC_MOUNT -> BaselineChecks.procMount(pod, errors);
      case VOLUME_TYPES -> RestrictedChecks.volumeTypes(pod, errors);
      case NON_ROOT -> RestrictedChecks.runAsNonRoot(pod, errors);
      case NON_ROOT_USER -> RestrictedChecks.runAsUser(pod, errors);
      case SE_LINUX -> BaselineChecks.seLinux(pod, version, errors);
      case BASELINE_SECCOMP -> BaselineChecks.profileTypes(pod, "seccompProfile", errors);
      case RESTRICTED_SECCOMP -> RestrictedChecks.seccomp(pod, version, errors);
      case SYSCTLS -> BaselineChecks.sysctls(pod, version, errors);
      case HOST_PROCESS -> BaselineChecks.hostProcess(pod, errors);
    }
    for (PodFieldError error : errors) {
      pod.steps().take(10 + (error.path().length() + error.complaint().length()) / 10);
    }
    return errors;
  }

  /** {@code errors} are all that the check found, before any exclusion. */
  String reason(List<PodFieldError> errors) {
    if (this != APP_ARMOR) {
      return reason;
    }
    long profiles =
        errors.stream()
            .map(error -> error.path().startsWith("spec") ? error.complaint() : error.path())
            .distinct()
            .count();
    return profiles == 1 ? reason : reason + "s";
  }
}
