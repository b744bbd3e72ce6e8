package dev.fleetgate.benchmark;

import java.util.List;

/** Changes the first match in a review, so that its Pod breaks the rule. ' stands for ". */
record Fault(String rule, String pattern, String replacement) {
  /** One for each rule, so that a rule that does nothing is found out. */
  static final List<Fault> ALL =
      List.of(
          new Fault("privileged", "'capabilities'", "'privileged': true, $0"),
          new Fault("escalation", "Escalation': false", "Escalation': true"),
          new Fault("capabilities", "'drop'", "'add': ['SYS_ADMIN'], $0"),
          new Fault("read-only-root", "Filesystem': true", "Filesystem': false"),
          new Fault("users", "10001", "0"),
          new Fault("seccomp", "RuntimeDefault", "Unconfined"),
          new Fault(
              "apparmor",
              "(?s)'checksum/config'(.*?'containers': \\[\\{'name': '(\\w+)')",
              "'container.apparmor.security.beta.kubernetes.io/$2'$1"),
          new Fault("host-namespaces", "'priority'", "'hostNetwork': true, $0"),
          new Fault("host-ports", "'containerPort'", "'hostPort': 80, $0"),
          new Fault("volume-types", "emptyDir", "nfs"),
          new Fault("host-paths", "'emptyDir': \\{", "'hostPath': {'path': '/etc'"),
          new Fault("registries", "registry.example/", "elsewhere.example/"),
          new Fault("tags", ":1\\.\\d+\\.0", ":latest"),
          new Fault("limits", "Mi'", "Gi'"),
          new Fault("requests", "'cpu': '100m', ", ""),
          new Fault("probes", "livenessProbe", "startupProbe"),
          new Fault("labels", "'owner': 'team-", "'owner': 'Team"),
          new Fault("secrets-in-env", "LOG_LEVEL", "API_TOKEN"),
          new Fault("service-account", "(AccountName': ')\\w+", "$1default"),
          new Fault("tolerations", "node.kubernetes.io/not-ready", "dedicated.example/system"));

  /** What the benchmark's own rules say when they deny. */
  static String denialOf(String rule) {
    return rule + ": ";
  }

  String applyTo(String review) {
    return review.replaceFirst(pattern.replace('\'', '"'), replacement.replace('\'', '"'));
  }
}
