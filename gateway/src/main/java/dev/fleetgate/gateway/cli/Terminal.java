package dev.fleetgate.gateway.cli;

import com.google.common.base.CharMatcher;

/** Keeps text from files and objects from acting on a terminal. */
final class Terminal {
  private Terminal() {}

  static String printable(String line) {
    return CharMatcher.javaIsoControl().replaceFrom(line, ' ');
  }
}
