// Numbers for reading, spelled as words.cpp spells them, and the ticks of axes.

/** @param {number} value */
const threeDigits = value => String(value >= 99.95 ? Math.round(value) : Number(value.toPrecision(3)));

/** @type {(seconds: number) => [number, string]} The unit's length and its name. */
const timeUnit = seconds => {
  if (seconds >= 0.9995 || seconds === 0) return [1, 's'];
  if (seconds >= 0.9995e-3) return [1e-3, 'ms'];
  return seconds >= 1e-7 ? [1e-6, 'µs'] : [1e-9, 'ns'];
};

/** @param {number} seconds */
function duration(seconds) {
  const [unit, name] = timeUnit(seconds);
  return `${threeDigits(seconds / unit)} ${name}`;
}

/**
 * A point in time, with the digits that tell it from one `step` away.
 * @param {number} seconds
 * @param {number} step
 * @param {number} latest It chooses the unit.
 */
function instant(seconds, step, latest) {
  if (latest === 0) return '0 s';
  const [unit, name] = timeUnit(Math.abs(latest));
  return `${(seconds / unit).toFixed(clamp(Math.ceil(-Math.log10(step / unit) - 1e-6), 0, 9))} ${name}`;
}

/** @param {number} count */
function byteCount(count) {
  const power = clamp(Math.floor(Math.log2(count) / 10), 0, 4);
  return `${threeDigits(count / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** @param {number} count */
const grouped = count => count.toLocaleString('en-US');

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${whole > 0 ? Math.round(100 * part / whole) : 0}%`;

/** @type {(value: number, lowest: number, highest: number) => number} */
const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(highest, value));

// Math.max(...numbers) overflows the stack on long lists.
/** @param {number[]} numbers */
const largest = numbers => numbers.reduce((most, each) => Math.max(most, each), -Infinity);

/** @param {number[]} numbers */
const smallest = numbers => numbers.reduce((least, each) => Math.min(least, each), Infinity);

/** @param {number[]} numbers */
const sum = numbers => numbers.reduce((total, each) => total + each, 0);

/**
 * At most about `most` multiples of a step of 1, 2 or 5 times a power of ten.
 * @param {number} first
 * @param {number} last
 * @param {number} most
 */
function roundTicks(first, last, most) {
  const rough = (last - first) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
  const lowest = Math.ceil(first / step);
  return {step, ticks: Array.from({length: Math.floor(last / step) - lowest + 1}, (_, at) => (lowest + at) * step)};
}

/**
 * The first of the positions below `length` that has `reached` the goal, or else `length`.
 * @param {number} length
 * @param {(position: number) => boolean} reached False up to some position, and true from there on.
 */
function firstThat(length, reached) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (reached(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}
