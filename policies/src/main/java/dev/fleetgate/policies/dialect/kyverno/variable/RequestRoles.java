package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.List;

/** The roles of the requesting user. It is asked only when an expression reads them. */
public interface RequestRoles {
  RequestRoles NONE =
      new RequestRoles() {
        @Override
        public List<String> roles(Evaluation evaluation) {
          return List.of();
        }

        @Override
        public List<String> clusterRoles(Evaluation evaluation) {
          return List.of();
        }
      };

  /** Each as {@code namespace:name}. */
  List<String> roles(Evaluation evaluation);

  List<String> clusterRoles(Evaluation evaluation);
}
