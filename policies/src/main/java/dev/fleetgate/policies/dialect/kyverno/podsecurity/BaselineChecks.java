package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The checks of the baseline level. Each adds the fields that break it. */
final class BaselineChecks {
  private static final String APPARMOR_PREFIX = "container.apparmor.security.beta.kubernetes.io/";
  private static final Set<String> CAPABILITIES =
      Set.of(
          "AUDIT_WRITE",
          "CHOWN",
          "DAC_OVERRIDE",
          "FOWNER",
          "FSETID",
          "KILL",
          "MKNOD",
          "NET_BIND_SERVICE",
          "SETFCAP",
          "SETGID",
          "SETPCAP",
          "SETUID",
          "SYS_CHROOT");

  /** With the minor version from which each is allowed. */
  private static final Map<String, Integer> SELINUX_TYPES =
      Map.of(
          "",
          0,
          "container_t",
          0,
          "container_init_t",
          0,
          "container_kvm_t",
          0,
          "container_engine_t",
          31);

  private static final Map<String, Integer> SYSCTLS =
      Map.ofEntries(
          Map.entry("kernel.shm_rmid_forced", 0),
          Map.entry("net.ipv4.ip_local_port_range", 0),
          Map.entry("net.ipv4.ip_unprivileged_port_start", 0),
          Map.entry("net.ipv4.ping_group_range", 0),
          Map.entry("net.ipv4.tcp_syncookies", 0),
          Map.entry("net.ipv4.ip_local_reserved_ports", 27),
          Map.entry("net.ipv4.tcp_fin_timeout", 29),
          Map.entry("net.ipv4.tcp_keepalive_intvl", 29),
          Map.entry("net.ipv4.tcp_keepalive_probes", 29),
          Map.entry("net.ipv4.tcp_keepalive_time", 29),
          Map.entry("net.ipv4.tcp_rmem", 32),
          Map.entry("net.ipv4.tcp_wmem", 32));

  private BaselineChecks() {}

  static void appArmor(PodView pod, List<PodFieldError> errors) {
    profileTypes(pod, "appArmorProfile", errors);
    if (pod.annotations() instanceof MapValue annotations) {
      pod.steps().take(annotations.size());
      for (int i = 0; i < annotations.size(); i++) {
        String key = annotations.keyAt(i);
        String profile = key.startsWith(APPARMOR_PREFIX) ? annotations.valueAt(i).text() : "";
        if (!profile.isEmpty()
            && !profile.equals("runtime/default")
            && !profile.startsWith("localhost/")) {
          errors.add(PodFieldError.forbidden("metadata.annotations[" + key + "]", profile));
        }
      }
    }
  }

  static void capabilities(PodView pod, List<PodFieldError> errors) {
    addedCapabilities(pod, CAPABILITIES, errors);
  }

  static void addedCapabilities(PodView pod, Set<String> allowed, List<PodFieldError> errors) {
    for (PodView.Member container : pod.containers()) {
      List<String> others = new ArrayList<>();
      for (Value capability : pod.items(container.securityContext().at("capabilities").at("add"))) {
        if (!allowed.contains(capability.text())) {
          pod.steps().take(10);
          others.add(capability.text());
        }
      }
      if (!others.isEmpty()) {
        errors.add(
            PodFieldError.forbidden(
                container.path() + ".securityContext.capabilities.add", others));
      }
    }
  }

  static void hostNamespaces(PodView pod, List<PodFieldError> errors) {
    for (String key : List.of("hostNetwork", "hostPID", "hostIPC")) {
      if (pod.spec().at(key) == BoolValue.TRUE) {
        errors.add(PodFieldError.forbidden("spec." + key, "true"));
      }
    }
  }

  static void hostPaths(PodView pod, List<PodFieldError> errors) {
    List<Value> volumes = pod.items(pod.spec().at("volumes"));
    for (int i = 0; i < volumes.size(); i++) {
      Value hostPath = volumes.get(i).at("hostPath");
      if (!hostPath.isNull()) {
        errors.add(
            PodFieldError.forbidden(
                "spec.volumes[" + i + "].hostPath", hostPath.at("path").text()));
      }
    }
  }

  static void hostPorts(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member container : pod.containers()) {
      List<Value> ports = pod.items(container.value().at("ports"));
      for (int i = 0; i < ports.size(); i++) {
        if (ports.get(i).at("hostPort") instanceof IntValue port && port.value() != 0) {
          errors.add(
              PodFieldError.forbidden(
                  container.path() + ".ports[" + i + "].hostPort", Long.toString(port.value())));
        }
      }
    }
  }

  static void probeHosts(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member member : pod.containers()) {
      Value container = member.value();
      if (namesHost(container.at("livenessProbe"))
          || namesHost(container.at("readinessProbe"))
          || namesHost(container.at("startupProbe"))
          || namesHost(container.at("lifecycle").at("postStart"))
          || namesHost(container.at("lifecycle").at("preStop"))) {
        errors.add(PodFieldError.UNNAMED);
        return;
      }
    }
  }

  private static boolean namesHost(Value handler) {
    return !handler.at("httpGet").at("host").text().isEmpty()
        || !handler.at("tcpSocket").at("host").text().isEmpty();
  }

  static void privileged(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member container : pod.containers()) {
      if (container.securityContext().at("privileged") == BoolValue.TRUE) {
        errors.add(
            PodFieldError.forbidden(container.path() + ".securityContext.privileged", "true"));
      }
    }
  }

  static void procMount(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member container : pod.containers()) {
      Value type = container.securityContext().at("procMount");
      if (!type.isNull() && !type.text().equals("Default")) {
        errors.add(
            PodFieldError.forbidden(container.path() + ".securityContext.procMount", type.text()));
      }
    }
  }

  static void seLinux(PodView pod, int version, List<PodFieldError> errors) {
    for (PodView.Member member : pod.podAndContainers()) {
      Value options = member.securityContext().at("seLinuxOptions");
      for (String key : List.of("type", "user", "role")) {
        String value = options.at(key).text();
        if (key.equals("type") ? !allows(SELINUX_TYPES, value, version) : !value.isEmpty()) {
          errors.add(
              PodFieldError.forbidden(
                  member.path() + ".securityContext.seLinuxOptions." + key, value));
        }
      }
    }
  }

  static void profileTypes(PodView pod, String key, List<PodFieldError> errors) {
    for (PodView.Member member : pod.podAndContainers()) {
      Value profile = member.securityContext().at(key);
      String type = profile.at("type").text();
      if (!profile.isNull() && !type.equals("RuntimeDefault") && !type.equals("Localhost")) {
        errors.add(
            PodFieldError.forbidden(member.path() + ".securityContext." + key + ".type", type));
      }
    }
  }

  static void sysctls(PodView pod, int version, List<PodFieldError> errors) {
    List<Value> sysctls = pod.items(pod.pod().securityContext().at("sysctls"));
    for (int i = 0; i < sysctls.size(); i++) {
      String name = sysctls.get(i).at("name").text();
      if (!allows(SYSCTLS, name, version)) {
        errors.add(PodFieldError.forbidden("spec.securityContext.sysctls[" + i + "].name", name));
      }
    }
  }

  static void hostProcess(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member member : pod.podAndContainers()) {
      if (member.securityContext().at("windowsOptions").at("hostProcess") == BoolValue.TRUE) {
        errors.add(
            PodFieldError.forbidden(
                member.path() + ".securityContext.windowsOptions.hostProcess", "true"));
      }
    }
  }

  private static boolean allows(Map<String, Integer> since, String value, int version) {
    Integer first = since.get(value);
    return first != null && version >= first;
  }
}
