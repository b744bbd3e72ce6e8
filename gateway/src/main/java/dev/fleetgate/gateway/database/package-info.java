/**
 * The SQL database: SQLite in the state folder, or PostgreSQL. Everything here blocks, and none of
 * it is on a request's path.
 */
@NullMarked
package dev.fleetgate.gateway.database;

import org.jspecify.annotations.NullMarked;
