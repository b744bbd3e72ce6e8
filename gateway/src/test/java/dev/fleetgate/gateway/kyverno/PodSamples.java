package dev.fleetgate.gateway.kyverno;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded Pods, their controllers, and Pod Security rules. */
record PodSamples(Random random) {
  /** Each member lists the values from which one is drawn, if the member is set at all. */
  private static final Value CHOICES =
      Json.parse(
          """
          {"shared": {
            "runAsNonRoot": [true, false], "runAsUser": [0, 1000],
            "seccompProfile": [{"type": "RuntimeDefault"}, {"type": "Unconfined"}, {}],
            "appArmorProfile": [{"type": "Localhost"}, {"type": "Unconfined"}, {"type": "Other"}],
            "windowsOptions": [{"hostProcess": true}, {"hostProcess": false}],
            "seLinuxOptions": [{"type": "container_engine_t"}, {"type": "container_t", "level": "s0"},
              {"type": "spc_t", "user": "u", "role": "r"}]},
           "podContext": {
            "sysctls": [[{"name": "kernel.msgmax"}, {"name": "net.ipv4.tcp_rmem"}],
              [{"name": "net.ipv4.ip_local_reserved_ports"}, {"name": "net.ipv4.tcp_syncookies"}],
              [{"name": "net.ipv4.tcp_fin_timeout"}]]},
           "containerContext": {
            "privileged": [true, false], "allowPrivilegeEscalation": [true, false, null],
            "procMount": ["Default", "Unmasked", ""],
            "capabilities": [{}, {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}, {"drop": ["KILL", "CHOWN"]},
              {"drop": ["ALL"], "add": ["SYS_TIME", "CHOWN", "NET_ADMIN", "SYS_TIME"]}, {"add": ["SYS_TIME"]}]},
           "container": {
            "ports": [[{"containerPort": 80, "hostPort": 0}], [{"hostPort": 80}, {"hostPort": 443}]],
            "livenessProbe": [{"httpGet": {"port": 80}}, {"httpGet": {"host": ""}}, {"tcpSocket": {"host": "h"}}],
            "lifecycle": [{}, {"postStart": {}}, {"preStop": {"httpGet": {"host": "h"}}}]},
           "spec": {
            "hostNetwork": [true, false], "hostPID": [true], "hostIPC": [true],
            "hostUsers": [false], "os": [{"name": "windows"}, {"name": "linux"}],
            "volumes": [[{"hostPath": {"path": "/a"}}, {"emptyDir": {}}, {"hostPath": {"path": "/b"}}],
              [{"nfs": {}}, {"name": "none"}, {"image": {}}], [{"hostPath": {}}], [{"secret": {}}]]},
           "metadata": {
            "annotations": [{"container.apparmor.security.beta.kubernetes.io/c1": "unconfined"},
              {"container.apparmor.security.beta.kubernetes.io/c1": "localhost/x"},
              {"seccomp.security.alpha.kubernetes.io/pod": "unconfined"}]}}""");

  /** A control, whether it takes images, a field and a value. A star stands for any container. */
  private static final List<String> EXCLUSIONS =
      List.of(
          "HostProcess,either,securityContext.windowsOptions.hostProcess,true",
          "Host Namespaces,no,hostPID,true",
          "Privileged Containers,yes,securityContext.privileged,t*",
          "Capabilities,yes,securityContext.capabilities.add,SYS_TIME",
          "HostPath Volumes,no,volumes[*].hostPath,/a",
          "Host Ports,yes,ports[*].hostPort,80",
          "AppArmor,either,securityContext.appArmorProfile.type,Unconfined",
          "SELinux,either,securityContext.seLinuxOptions.type,spc_t",
          "/proc Mount Type,yes,securityContext.procMount,Unmasked",
          "Seccomp,either,securityContext.seccompProfile.type,Unconfined",
          "Sysctls,no,securityContext.sysctls[*].name,kernel.*",
          "Volume Types,no,volumes[*].nfs,any",
          "Privilege Escalation,yes,securityContext.allowPrivilegeEscalation,nil",
          "Running as Non-root,either,securityContext.runAsNonRoot,false",
          "Running as Non-root user,either,securityContext.runAsUser,0");

  private static final int BASELINE_CONTROLS = 11;
  private static final List<String> LISTS =
      List.of("containers", "initContainers", "ephemeralContainers");

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private MapValue draw(int percent, String... groups) {
    MapValue.Builder drawn = MapValue.builder();
    for (String group : groups) {
      ((MapValue) CHOICES.at(group))
          .forEach(
              (key, values) -> {
                if (random.nextInt(100) < percent) {
                  drawn.put(key, pick(values.items()));
                }
              });
    }
    return drawn.build();
  }

  Value object(int number) {
    int percent = pick(List.of(3, 10, 35));
    MapValue spec =
        draw(percent, "spec").with("securityContext", draw(percent, "shared", "podContext"));
    for (String list : LISTS) {
      List<Value> containers = new ArrayList<>();
      for (int i = list.equals("containers") ? random.nextInt(2) : random.nextInt(-3, 1);
          i >= 0;
          i--) {
        MapValue container =
            draw(percent, "container")
                .with("name", new StringValue(list + i))
                .with("image", new StringValue(pick(List.of("nginx", "redis:7"))));
        containers.add(
            random.nextInt(5) == 0
                ? container
                : container.with("securityContext", draw(percent, "shared", "containerContext")));
      }
      spec = spec.with(list, ListValue.copyOf(containers));
    }
    MapValue pod =
        MapValue.builder().put("metadata", draw(2 * percent, "metadata")).put("spec", spec).build();
    MapValue controller =
        MapValue.builder()
            .put("metadata", draw(percent, "metadata"))
            .put("spec", MapValue.EMPTY.with("template", pod))
            .build();
    return switch (random.nextInt(5)) {
      case 0 -> named(controller, "apps/v1", pick(List.of("Deployment", "DaemonSet")), number);
      case 1 ->
          named(
              MapValue.EMPTY.with("spec", MapValue.EMPTY.with("jobTemplate", controller)),
              "batch/v1",
              "CronJob",
              number);
      default -> named(pod, "v1", "Pod", number);
    };
  }

  private static Value named(MapValue object, String apiVersion, String kind, int number) {
    MapValue metadata = object.at("metadata") instanceof MapValue map ? map : MapValue.EMPTY;
    return MapValue.builder()
        .putAll(object)
        .put("apiVersion", apiVersion)
        .put("kind", kind)
        .put("metadata", metadata.with("name", new StringValue("o" + number)))
        .build();
  }

  /** The exclusions leave out the control that {@link #exclusionsOf} gives an exception. */
  Value rule(int excepted) {
    String level = pick(List.of("baseline", "baseline", "restricted", "restricted", "privileged"));
    String version =
        pick(List.of("", "latest", "v1.19", "v1.24", "v1.25", "v1.27", "v1.29", "v1.31", "v1.32"));
    int percent = pick(List.of(0, 30, 100));
    List<Value> exclusions = new ArrayList<>();
    for (int i = 0; i < (level.equals("baseline") ? BASELINE_CONTROLS : EXCLUSIONS.size()); i++) {
      if (i != excepted && random.nextInt(100) < percent) {
        exclusions.addAll(exclusionsOf(i));
      }
    }
    return MapValue.builder()
        .put("level", level)
        .putUnlessEmpty("version", version)
        .put("exclude", ListValue.copyOf(exclusions))
        .build();
  }

  int control() {
    return random.nextInt(EXCLUSIONS.size());
  }

  List<Value> exclusionsOf(int control) {
    List<String> row = Splitter.on(',').splitToList(EXCLUSIONS.get(control));
    List<Boolean> withImages =
        row.get(1).equals("either")
            ? pick(List.of(List.of(false), List.of(true), List.of(false, true)))
            : List.of(row.get(1).equals("yes"));
    List<Value> exclusions = new ArrayList<>();
    for (boolean images : withImages) {
      MapValue.Builder exclusion = MapValue.builder().put("controlName", row.get(0));
      if (images) {
        exclusion.put(
            "images", ListValue.ofStrings(List.of(pick(List.of("*", "nginx", "redis*")))));
      }
      if (random.nextInt(3) == 0) {
        exclusion
            .put(
                "restrictedField",
                "spec." + (images ? pick(LISTS.subList(0, 2)) + "[*]." : "") + row.get(2))
            .put("values", ListValue.ofStrings(List.of(row.get(3))));
      }
      exclusions.add(exclusion.build());
    }
    return exclusions;
  }
}
