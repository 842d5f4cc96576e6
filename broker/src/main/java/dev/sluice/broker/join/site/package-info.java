/** What an origin's broker does for joins that are asked elsewhere, or here. */
@NullMarked
package dev.sluice.broker.join.site;

import org.jspecify.annotations.NullMarked;
