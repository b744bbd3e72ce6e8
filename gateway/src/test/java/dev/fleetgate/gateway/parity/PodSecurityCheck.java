package dev.fleetgate.gateway.parity;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A check of the Pod Security Standards: how PodSecurity calls it, and how the starters do. */
enum PodSecurityCheck {
  HOST_PROCESS("hostProcess", "Windows host processes"),
  HOST_NAMESPACES("host namespaces", "host namespaces"),
  PRIVILEGED("privileged", "privileged containers"),
  EXTRA_CAPABILITIES("non-default capabilities", "capabilities beyond"),
  HOST_PATHS("hostPath volumes", "hostPath volumes"),
  HOST_PORTS("hostPort", "host ports"),
  PROBE_HOSTS("probe or lifecycle host", "probes and lifecycle hooks"),
  APP_ARMOR("forbidden AppArmor profiles?", "AppArmor"),
  SE_LINUX("seLinuxOptions", "SELinux"),
  PROC_MOUNT("procMount", "/proc"),
  SECCOMP("seccompProfile", "seccomp"),
  SYSCTLS("forbidden sysctls", "unsafe sysctls"),
  VOLUME_TYPES("restricted volume types", "volume types"),
  ESCALATION("allowPrivilegeEscalation != false", "privilege escalation"),
  NON_ROOT("runAsNonRoot != true", "running as root"),
  ROOT_USER("runAsUser=0", "user 0"),
  CAPABILITIES("unrestricted capabilities", "capabilities must");

  private final Pattern reason;
  private final String opening;

  PodSecurityCheck(String reason, String opening) {
    this.reason = Pattern.compile("(: |\\), )" + reason + " \\(");
    this.opening = opening;
  }

  static Set<PodSecurityCheck> of(String level) {
    return level.equals("baseline")
        ? EnumSet.range(HOST_PROCESS, SYSCTLS)
        : EnumSet.complementOf(EnumSet.of(EXTRA_CAPABILITIES, HOST_PATHS));
  }

  /** The check alone, unless no valid Pod can fail just this one. */
  List<PodSecurityCheck> withFewestOthers(String level) {
    if (this == HOST_PROCESS) {
      return List.of(this, HOST_NAMESPACES);
    }
    return this == PRIVILEGED && of(level).contains(ESCALATION)
        ? List.of(this, ESCALATION)
        : List.of(this);
  }

  /** The others can be failed in two ways, of which one side reports only the first. */
  boolean namesAllOffendersAtOnce() {
    return !EnumSet.of(APP_ARMOR, SECCOMP, NON_ROOT).contains(this);
  }

  static List<PodSecurityCheck> namedByPodSecurity(String message) {
    return Stream.of(values()).filter(check -> check.reason.matcher(message).find()).toList();
  }

  /** At the restricted level, two checks give way to stricter ones. */
  static PodSecurityCheck namedByStarter(String line, String level) {
    PodSecurityCheck named =
        Stream.of(values())
            .filter(check -> line.contains("denied request: " + check.opening))
            .findFirst()
            .orElseThrow(() -> new AssertionError("names no check: " + line));
    if (of(level).contains(named)) {
      return named;
    }
    return Map.of(HOST_PATHS, VOLUME_TYPES, EXTRA_CAPABILITIES, CAPABILITIES)
        .getOrDefault(named, named);
  }
}
