/** The regions that geofences test: outlines and circles, in degrees of longitude and latitude. */
@NullMarked
package dev.sluice.predicate.geo;

import org.jspecify.annotations.NullMarked;
