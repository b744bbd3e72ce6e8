package dev.fleetgate.gateway.judge;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Question;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import java.util.List;

/** A decision, with all that it came from. */
public final class Judged {
  /** {@code fetched} is false for a fact from a cache. */
  public record Read(FactKey key, Fact fact, boolean fetched) {}

  private final Decision decision;
  private final Question question;
  private final RequestFacts facts;

  Judged(Decision decision, Question question, RequestFacts facts) {
    this.decision = decision;
    this.question = question;
    this.facts = facts;
  }

  public Decision decision() {
    return decision;
  }

  public Question question() {
    return question;
  }

  /** For the request's event loop. */
  public List<Read> facts() {
    return facts.all();
  }
}
