// Run time over two dimensions. Colour is the distance from the best of the same problem, so sizes can be compared.

const PALEST_RATIO = 3;

/**
 * @param {Point[]} points
 * @param {Dimension} across
 * @param {Dimension} down
 */
function heatMap(points, across, down) {
  const [columns, rows] = [valuesOf(points, across), valuesOf(points, down)];
  const left = Math.min(300, 44 + 7 * largest(rows.map(value => value.length)));
  const [top, width, height] = [44, Math.min(96, (1216 - left) / columns.length), clamp(480 / rows.length, 14, 38)];
  const size = [left + columns.length * width, top + rows.length * height];
  const middle = {'text-anchor': 'middle', style: 'font-size: 13px'};
  const map =
      svg('svg', {class: 'heat', viewBox: `0 0 ${size.join(' ')}`, style: `max-width: ${size[0]}px`},
          svg('text', {...middle, x: (left + size[0]) / 2, y: 12}, across.name),
          svg('text', {...middle, transform: `translate(12 ${(top + size[1]) / 2}) rotate(-90)`}, down.name));
  const stride = Math.ceil((7 * largest(columns.map(value => value.length)) + 4) / width);
  columns.forEach((value, at) => {
    if (at % stride === 0)
      map.append(svg('text', {x: left + (at + 0.5) * width, y: top - 8, 'text-anchor': 'middle'}, value));
  });

  const winners = new Map(
      valuesOf(points, PROBLEM).map(problem => [problem, bestOf(points.filter(point => point.problem === problem))]));
  rows.forEach((row, rowAt) => {
    const y = top + rowAt * height;
    map.append(svg('text', {x: left - 8, y: y + height / 2 + 4, 'text-anchor': 'end'}, row));
    const inRow = points.filter(point => down.of(point) === row);
    columns.forEach((column, columnAt) => {
      const inCell = inRow.filter(point => across.of(point) === column);
      const point = bestOf(inCell);
      if (!point) return;
      const box = {x: left + columnAt * width + 1, y: y + 1, width: Math.max(1, width - 2), height: height - 2};
      map.append(heatCell(point, winners.get(point.problem), inCell.some(each => each.isDefault), box));
    });
  });
  return map;
}

/**
 * @param {Point} point
 * @param {Point|undefined} winner
 * @param {boolean} hasDefault
 * @param {{x: number, y: number, width: number, height: number}} box
 */
function heatCell(point, winner, hasDefault, box) {
  const ratio = medianOf(point) / (winner?.time?.median ?? 0) || 1;
  const level = 1 - Math.sqrt(clamp(Math.log(ratio) / Math.log(PALEST_RATIO), 0, 1));
  const {fill, ink} =
      point.time ? heatColour(level) : {fill: 'var(--shade)', ink: point.failure ? 'var(--bad)' : 'var(--faint)'};
  const marks = `${point.isBest ? '◯ ' : ''}${hasDefault ? '▢ ' : ''}`;
  const outcome = box.width >= 64 && point.time ? outcomeText(point) : point.time ? '' : point.failure ? '✕' : '△';
  const place = {x: box.x + box.width / 2, y: box.y + box.height / 2 + 4, 'text-anchor': 'middle'};
  const cell =
      svg('g', {class: 'cell'}, svg('rect', {...box, fill, rx: 2}),
          svg('text', {...place, style: `fill: ${ink}`}, marks + outcome));
  return withTooltip(cell, () => [...describePoint(point), point === winner ? '' : slowdown(point, winner)]);
}

/**
 * With more than two dimensions the reader picks two, and a cell shows the best over the other tunables.
 * @param {Point[]} points Of all problems.
 * @param {Dimension[]} dimensions
 * @param {string} problem The one to show, unless problems are on an axis.
 */
function heatSection(points, dimensions, problem) {
  const names = dimensions.map(dimension => dimension.name);
  const layouts = layoutsOf(points);
  let axes = [0, 1];
  let layout = layoutName(bestOf(points.filter(point => point.problem === problem)) ?? points[0]);
  const controls = html('span', {class: 'row controls end'});
  const holder = html('div');

  /** @type {(label: string, axis: number) => HTMLElement} */
  const axisChoice = (label, axis) => choice(label, names, names[axes[axis]], name => {
    if (axes.includes(names.indexOf(name))) axes = [axes[1], axes[0]];
    axes[axis] = names.indexOf(name);
    draw();
  });
  const draw = () => {
    const [across, down] = axes.map(axis => dimensions[axis]);
    const allProblems = across === PROBLEM || down === PROBLEM;
    const shown = points.filter(point => layoutName(point) === layout && (allProblems || point.problem === problem));
    holder.replaceChildren(
        shown.length > 0 ? heatMap(shown, across, down) : note('Nothing was measured in this layout.'));
    controls.replaceChildren(
        ...dimensions.length > 2 ? [axisChoice('across', 0), axisChoice('down', 1)] : [],
        layouts.length === 1 ? '' : choice('layout', layouts, layout, chosen => {
          layout = chosen;
          draw();
        }));
  };
  drawInEachScheme(draw);
  const others = dimensions.length > 2 ? '; a cell is the best over the other tunables' : '';
  const meaning =
      `the strongest colour is the best of its problem, the palest ${PALEST_RATIO} times that or more${others}`;
  return section('heat', 'Heat map', [note(meaning), controls], holder);
}
