const GALE_KNOTS = 34;

// `readings` are the last ten minutes of wind speeds from the pier's mast, in knots.
export function windWarning(readings) {
  return Math.max(...readings) >= GALE_KNOTS ? "GALE - EXPECT DELAYS" : null;
}
