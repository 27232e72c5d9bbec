// What the views of a tuning file ask of its points.

/** @typedef {{name: string, of: (point: Point) => string}} Dimension Something in which points differ. */

/** @type {Dimension} */
const PROBLEM = {
  name: 'problem',
  of: point => point.problem,
};

/** @type {(name: string) => Dimension} */
const tunableDimension = name => ({name, of: point => point.tunables[name] ?? ''});

/** @param {Point} point */
const layoutName = point => `${counted(point.ranks, 'rank')} × ${counted(point.threads, 'thread')}`;

/** @param {Point} point */
const tunablesText = point => Object.entries(point.tunables).map(([name, value]) => `${name}=${value}`).join(' ');

/** @param {Point} point */
const pointName = point => `${point.problem} ${tunablesText(point)}`.trim();

/** @param {Point} point */
const medianOf = point => point.time?.median ?? Infinity;

/** @param {Point[]} points In the order of their ranks, and then threads. */
const layoutsOf =
    points => [...new Set([...points].sort((a, b) => a.ranks - b.ranks || a.threads - b.threads).map(layoutName))];

/** @type {(points: Point[], dimension: Dimension) => string[]} In rising order. */
const valuesOf = (points, dimension) => [...new Set(points.map(dimension.of))].sort(
    (a, b) => Number(a) - Number(b) || a.localeCompare(b, 'en', {numeric: true}));

/**
 * The one that stands for several: the tuner's choice, or else the fastest, or else one that was merely cut off.
 * @param {Point[]} points
 * @returns {Point|undefined}
 */
const bestOf = points => [...points].sort(
    (a, b) => +b.isBest - +a.isBest || medianOf(a) - medianOf(b) || +Boolean(a.failure) - +Boolean(b.failure))[0];

/** @type {(point: Point, best: Point|undefined) => string} As `+12%` or `3.4×`. */
function slowdown(point, best) {
  if (!point.time || !best?.time || best.time.median === 0) return '';
  const ratio = point.time.median / best.time.median;
  return ratio >= 2 ? `${threeDigits(ratio)}×` : `${ratio < 1 ? '−' : '+'}${percent(Math.abs(ratio - 1), 1)}`;
}

/** @param {Point} point */
function outcomeText({time, failure, cutOff}) {
  if (time) return duration(time.median);
  return failure ? 'failed' : cutOff > 0 ? `over ${duration(cutOff)}` : 'not run';
}

/** @param {Point} point */
const spreadText = ({time}) => time ? `${duration(time.fastest)} to ${duration(time.slowest)}` : '';

/** @param {Point} point */
const roleText =
    point => [point.isBest ? 'best' : '', point.isDefault ? 'default' : ''].filter(role => role).join(', ');

/** @param {Point} point */
function describePoint(point) {
  return [
    pointName(point),
    layoutName(point),
    point.failure || outcomeText(point),
    point.time ? `${spreadText(point)} in ${counted(point.trials, 'trial')}` : '',
    roleText(point),
  ];
}
