package dev.fleetgate.policies.dialect.sigstore;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.List;

/**
 * The ConfigMap {@code config-policy-controller}.
 *
 * @param namespace the controller's own, which holds the Secrets of keys
 * @param referrers whether legacy signatures are also looked for among an image's referrers
 */
record PolicyControllerConfig(String namespace, NoMatch noMatch, boolean referrers)
    implements PolicyPart.Setting {
  static final ObjectType CONFIG_MAP = new ObjectType("v1", "ConfigMap");

  private static final PolicyControllerConfig DEFAULT =
      new PolicyControllerConfig("cosign-system", NoMatch.DENY, false);

  /** What Go's {@code strconv.ParseBool} reads. */
  private static final List<String> TRUE = List.of("true", "True", "TRUE", "t", "T", "1");

  private static final List<String> FALSE = List.of("false", "False", "FALSE", "f", "F", "0");

  /** What happens to an image that no policy matches. */
  enum NoMatch {
    DENY,
    WARN,
    ALLOW
  }

  static boolean isOf(Manifest manifest) {
    return manifest.type().equals(CONFIG_MAP) && manifest.name().equals("config-policy-controller");
  }

  static PolicyControllerConfig read(Manifest manifest) {
    Field data =
        manifest
            .root()
            .get("data")
            .keys("no-match-policy", "enable-oci11", "fail-on-empty-authorities", "_example");
    Field emptyAuthorities = data.get("fail-on-empty-authorities");
    if (emptyAuthorities.present() && !flag(emptyAuthorities)) {
      emptyAuthorities.warn("not used: a policy always needs an authority, which may be static");
    }
    return new PolicyControllerConfig(
        manifest.namespace().isEmpty() ? DEFAULT.namespace : manifest.namespace(),
        data.get("no-match-policy").choice(CaseFormat.LOWER_HYPHEN, NoMatch.DENY),
        flag(data.get("enable-oci11")));
  }

  private static boolean flag(Field field) {
    String text = field.string();
    if (field.value() instanceof StringValue && !TRUE.contains(text) && !FALSE.contains(text)) {
      field.error("must be \"true\" or \"false\"");
    }
    return TRUE.contains(text);
  }

  /** The set's own, or else that of the first other set that has one. */
  static PolicyControllerConfig of(LinkContext context) {
    return SigstoreEnvironment.ownFirst(context, PolicyControllerConfig.class)
        .findFirst()
        .orElse(DEFAULT);
  }
}
