package dev.fleetgate.gateway.audit;

import java.util.concurrent.Semaphore;

/** Bounds the audits that use a processor at once, so that admission keeps the others. */
public final class Turns {
  private final Semaphore processors;

  public Turns(int processors) {
    this.processors = new Semaphore(processors, true);
  }

  /** The wait is for other audits' pages, each of which has its own deadlines. */
  void with(Runnable work) {
    processors.acquireUninterruptibly();
    try {
      work.run();
    } finally {
      processors.release();
    }
  }

  /** Gives up the turn for a wait within {@link #with}. */
  void without(Runnable wait) {
    processors.release();
    try {
      wait.run();
    } finally {
      processors.acquireUninterruptibly();
    }
  }
}
