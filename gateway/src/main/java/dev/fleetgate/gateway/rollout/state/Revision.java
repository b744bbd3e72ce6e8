package dev.fleetgate.gateway.rollout.state;

/**
 * A revision of a policy set. Only the digest tells whether two have the same files.
 *
 * @param commit empty for a folder
 */
public record Revision(String digest, String commit) {
  public String name() {
    return commit.isEmpty() ? digest : commit;
  }

  public boolean hasSameFiles(Revision other) {
    return digest.equals(other.digest);
  }
}
