package dev.fleetgate.policies.engine.explain;

import dev.fleetgate.policies.model.value.Texts;

/** How large an explanation may get. */
final class ExplanationLimits {
  static final int FINDINGS_PER_POLICY = 20;

  /** Shared among the policies that have any, though each keeps its first. */
  static final int FINDINGS = 1000;

  static final int FACTS_PER_POLICY = 20;
  static final int FACTS = 200;
  static final int PATHS_PER_POLICY = 50;
  static final int VALUES_PER_CHECK = 60;
  static final int SOURCE_LENGTH = 16 << 10;

  /**
   * For the sources, values and params of all policies. One param may take half of what is left.
   */
  static final int EVIDENCE_CHARACTERS = 4 << 20;

  static final int MAX_TEXT_LENGTH = 1024;

  private ExplanationLimits() {}

  static String cut(String text) {
    return Texts.cut(text, MAX_TEXT_LENGTH);
  }
}
