package dev.fleetgate.policies.value;

/** A JSON string. */
public record StringValue(String value) implements Value {
  @Override
  public String text() {
    return value;
  }
}
