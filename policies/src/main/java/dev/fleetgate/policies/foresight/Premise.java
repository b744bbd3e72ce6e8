package dev.fleetgate.policies.foresight;

import dev.fleetgate.policies.foresight.Guess.Kind;
import dev.fleetgate.policies.value.NullValue;
import dev.fleetgate.policies.value.StringValue;
import java.util.Set;

/** What is assumed of a request. */
public enum Premise {
  /** Of a main resource. */
  CREATE,
  DELETE,
  CONNECT,
  NOTHING;

  private static final Guess NULL =
      new Guess(Kind.CONSTANT, NullValue.NULL, Set.of(Mark.OPERATION));
  private static final Guess PRESENT = Guess.of(Kind.OBJECT, Mark.OPERATION);

  /** As CEL sees it. */
  public Guess object() {
    return switch (this) {
      case CREATE, CONNECT -> PRESENT;
      case DELETE -> NULL;
      case NOTHING -> Guess.UNKNOWN;
    };
  }

  public Guess oldObject() {
    return switch (this) {
      case CREATE, CONNECT -> NULL;
      case DELETE -> PRESENT;
      case NOTHING -> Guess.UNKNOWN;
    };
  }

  /** The member of that name; missing if the owner is null or missing. */
  public Guess member(Guess owner, String key) {
    Guess member =
        switch (owner.kind()) {
          case INPUT -> key.equals("review") ? Guess.of(Kind.REQUEST) : Guess.UNKNOWN;
          case REQUEST -> ofRequest(key);
          case USER -> key.equals("username") || key.equals("groups") ? owner : owner.used();
          case MISSING -> owner;
          default -> owner.isNull() ? Guess.MISSING : Guess.UNKNOWN;
        };
    return member.after(owner);
  }

  private Guess ofRequest(String key) {
    return switch (key) {
      case "userInfo" -> Guess.of(Kind.USER);
      case "operation" ->
          this == NOTHING
              ? Guess.UNKNOWN
              : new Guess(Kind.OPERATION, new StringValue(name()), Set.of(Mark.OPERATION));
      // Gatekeeper shows a deleted object as the object.
      case "object" -> this == DELETE ? PRESENT : object();
      case "oldObject" -> oldObject();
      case "subResource", "requestSubResource" ->
          this == CREATE ? Guess.of(Kind.MISSING, Mark.OPERATION) : Guess.UNKNOWN;
      default -> Guess.UNKNOWN;
    };
  }
}
