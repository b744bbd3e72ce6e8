/** Real control planes and a faulty network for tests. May use the JDK, JUnit and Jackson. */
@NullMarked
package dev.fleetgate.registry.testbed;

import org.jspecify.annotations.NullMarked;
