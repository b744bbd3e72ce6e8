package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import dev.fleetgate.policies.model.source.Field;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row of the Pod Security Standards, by which an exclusion names checks. */
enum PodSecurityControl {
  HOST_PROCESS("HostProcess", Images.OPTIONAL),
  HOST_NAMESPACES("Host Namespaces", Images.REFUSED),
  PRIVILEGED_CONTAINERS("Privileged Containers", Images.REQUIRED),
  CAPABILITIES("Capabilities", Images.REQUIRED),
  HOST_PATH_VOLUMES("HostPath Volumes", Images.REFUSED),
  HOST_PORTS("Host Ports", Images.REQUIRED),
  APP_ARMOR("AppArmor", Images.OPTIONAL),
  SE_LINUX("SELinux", Images.OPTIONAL),
  PROC_MOUNT("/proc Mount Type", Images.REQUIRED),
  SECCOMP("Seccomp", Images.OPTIONAL),
  SYSCTLS("Sysctls", Images.REFUSED),
  VOLUME_TYPES("Volume Types", Images.REFUSED),
  PRIVILEGE_ESCALATION("Privilege Escalation", Images.REQUIRED),
  NON_ROOT("Running as Non-root", Images.OPTIONAL),
  NON_ROOT_USER("Running as Non-root user", Images.OPTIONAL);

  /** Whether an exclusion names images, which depends on where the control's fields are. */
  enum Images {
    REQUIRED,
    OPTIONAL,
    REFUSED
  }

  final String title;
  final Images images;

  PodSecurityControl(String title, Images images) {
    this.title = title;
    this.images = images;
  }

  /** Null after reporting that there is no such control. */
  static @Nullable PodSecurityControl read(Field name) {
    String title =
        name.required().oneOf(Stream.of(values()).map(control -> control.title).toList());
    return Stream.of(values())
        .filter(control -> control.title.equals(title))
        .findAny()
        .orElse(null);
  }
}
