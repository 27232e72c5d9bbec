// Run time against one dimension, with a line for each layout.

/** @typedef {{place: (value: number) => number, ticks: number[]}} Scale */

/** @type {(low: number, high: number, from: number, to: number) => Scale} Logarithmic where the times lie far apart. */
function timeScale(low, high, from, to) {
  if (!(low > 0 && high > 6 * low)) {
    const top = 1.08 * high || 1;
    return {place: seconds => from + (to - from) * seconds / top, ticks: roundTicks(0, top, 7).ticks};
  }
  const [bottom, top] = [Math.log10(low / 1.3), Math.log10(high * 1.15)];
  const factors = top - bottom > 3 ? [1] : top - bottom > 1.6 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const ticks = [];
  for (let power = Math.floor(bottom); power <= top; ++power)
    ticks.push(...factors.map(factor => factor * 10 ** power));
  return {
    place: seconds => from + (to - from) * (Math.log10(seconds) - bottom) / (top - bottom),
    ticks: ticks.filter(tick => Math.log10(tick) >= bottom && Math.log10(tick) <= top),
  };
}

/**
 * Numbers keep their distances, or their ratios if they span a wide range. Other values are spaced evenly.
 * @type {(values: string[], from: number, to: number) => (value: string) => number}
 */
function valueScale(values, from, to) {
  const numbers = values.map(value => parseFloat(value.replace(/^\w+=(?=\S+$)/, '')));
  const [low, high] = [smallest(numbers), largest(numbers)];
  const isNumeric = high > low && new Set(numbers).size === values.length;
  const places = numbers.map((number, at) => !isNumeric ? at : low > 0 && high >= 8 * low ? Math.log(number) : number);
  const [first, last] = [smallest(places), largest(places)];
  return value => from + (to - from) * (last > first ? (places[values.indexOf(value)] - first) / (last - first) : 0.5);
}

/** @type {(point: Point, x: number, y: (seconds: number) => number, failedY: number) => SVGElement} */
function pointMark(point, x, y, failedY) {
  const {time, failure, cutOff} = point;
  const level = time ? y(time.median) : failure ? failedY : y(cutOff);
  const mark = svg(
      'g', {class: `point ${roleText(point).replace(',', '')}`, transform: `translate(${x} ${level})`, fill: 'none'},
      svg('circle', {r: 9, fill: 'transparent', stroke: 'none'}));
  if (time) {
    mark.append(
        svg('path', {d: `M0 ${y(time.fastest) - level}V${y(time.slowest) - level}`, 'stroke-width': 1}),
        svg('circle', {r: 3, fill: 'currentColor', stroke: 'none'}));
  } else {
    mark.append(svg('path', {d: failure ? 'M-4 -4L4 4M-4 4L4 -4' : 'M-4.5 3L0 -5L4.5 3Z'}));
  }
  if (point.isBest) mark.append(svg('circle', {r: 7.5}));
  if (point.isDefault) mark.append(svg('rect', {x: -9, y: -9, width: 18, height: 18, 'stroke-width': 1}));
  return withTooltip(mark, () => describePoint(point));
}

/**
 * Where other dimensions vary too, a line passes through the best point for each value. Defaults are always marked.
 * @param {Point[]} points
 * @param {Dimension} dimension
 * @param {string[]} layouts
 * @param {number} width
 */
function curveChart(points, dimension, layouts, width) {
  const [left, right, top, bottom] = [64, width - 8, 26, 330];
  const values = valuesOf(points, dimension);
  const lines = layouts.map(layout => {
    const own = points.filter(point => layoutName(point) === layout);
    const line = values.flatMap(value => bestOf(own.filter(point => dimension.of(point) === value)) ?? []);
    const marked = [...new Set([...line, ...own.filter(point => point.isDefault)])];
    return {
      line: line.filter(point => point.time),
      marked: marked.filter(each => each.time || each.failure || each.cutOff)
    };
  });
  const times = lines.flatMap(({marked}) => marked)
                    .flatMap(
                        ({time, failure, cutOff}) => time ? [time.fastest, time.median, time.slowest] :
                            failure                       ? [] :
                                                            [cutOff]);
  const x = valueScale(values, left + 28, right - 28);
  const {place: y, ticks} = timeScale(smallest(times), Math.max(0, largest(times)), bottom, top);

  const chart = svg('svg', {class: 'curve', viewBox: `0 0 ${width} ${bottom + 44}`});
  for (const tick of ticks) {
    chart.append(
        svg('path', {d: `M${left} ${y(tick)}H${right}`, stroke: 'var(--rule)'}),
        svg('text', {x: left - 8, y: y(tick) + 4, 'text-anchor': 'end'}, duration(tick)));
  }
  let taken = -Infinity;
  for (const value of values) {
    chart.append(svg('path', {d: `M${x(value)} ${bottom}v4`, stroke: 'var(--faint)'}));
    if (x(value) - 4 * value.length < taken) continue;
    taken = x(value) + 4 * value.length + 6;
    chart.append(svg('text', {x: x(value), y: bottom + 18, 'text-anchor': 'middle'}, value));
  }
  chart.append(
      svg('path', {d: `M${left} ${bottom}H${right}`, stroke: 'var(--faint)'}),
      svg('text', {x: (left + right) / 2, y: bottom + 38, 'text-anchor': 'middle', style: 'font-size: 13px'},
          dimension.name));

  lines.forEach(({line, marked}, at) => {
    /** @param {'median'|'fastest'|'slowest'} which */
    const corners = which => line.map(point => `${x(dimension.of(point))},${y(point.time?.[which] ?? 0)}`);
    const band = [...corners('fastest'), ...corners('slowest').reverse()].join(' ');
    chart.append(svg(
        'g', {color: `var(--${seriesColour(at)})`, stroke: 'currentColor', 'stroke-width': 1.6},
        svg('polygon', {points: band, fill: 'currentColor', opacity: 0.13, stroke: 'none', 'pointer-events': 'none'}),
        svg('polyline', {points: corners('median').join(' '), fill: 'none', 'stroke-dasharray': seriesDashes(at)}),
        ...marked.map(point => pointMark(point, x(dimension.of(point)), y, top - 14))));
  });
  return chart;
}

/** @param {number} at */
const seriesColour = at => `series${at % 6}`;

/**
 * Past the first two, colour alone does not tell lines apart for every reader.
 * @param {number} at
 */
const seriesDashes = at => ['none', 'none', '7 3', '2 3', '9 3 2 3'][at % 5];

/** @type {(layout: string, at: number) => HTMLElement} */
function seriesKey(layout, at) {
  const stroke = {stroke: `var(--${seriesColour(at)})`, 'stroke-width': 2, 'stroke-dasharray': seriesDashes(at)};
  return html(
      'span', {}, svg('svg', {class: 'stroke', viewBox: '0 0 26 10'}, svg('path', {d: 'M0 5H26', ...stroke})), layout);
}

/**
 * @param {Point[]} points
 * @param {Dimension[]} dimensions One chart for each.
 */
function curveSection(points, dimensions) {
  const layouts = layoutsOf(points);
  const others = dimensions.length > 1 ? '; each point is the best over the other tunables' : '';
  const key =
      ['◯ best of its layout', '▢ default', '△ cut off', '✕ failed'].map(text => html('span', {class: 'faint'}, text));
  const charts =
      dimensions.map(dimension => curveChart(points, dimension, layouts, dimensions.length > 1 ? 584 : 1216));
  return section(
      'curves', 'Run time', [note(`the median, in a band from the fastest trial to the slowest${others}`)],
      html('div', {class: 'row legend'}, ...layouts.map(seriesKey), html('span', {class: 'row end'}, ...key)),
      html('div', {class: 'columns'}, ...charts));
}
