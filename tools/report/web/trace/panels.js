// The sections that sum up the whole run.

const SPLIT = [['code0', 'computing'], ['runtime', 'runtime'], ['communication', 'communication'], ['idle', 'idle']];
const MOST_BARS = 256;
const MOST_CELLS = 64;  // On a side of the message matrix.

/** @param {TraceData} trace */
function splitSection(trace) {
  /** @type {Map<string, number[]>} */
  const bars = new Map();
  const byRank = trace.ranks > 1 && trace.threads.length > 16;
  const merged = Math.ceil((byRank ? trace.ranks : trace.threads.length) / MOST_BARS);
  trace.threads.forEach(({rank, time}, lane) => {
    const first = Math.floor((byRank ? rank : lane) / merged) * merged;
    const name = (byRank ? `rank ${first}` : laneName(trace, first)) + (merged > 1 ? ` +${merged - 1}` : '');
    bars.set(name, time.map((seconds, part) => seconds + (bars.get(name)?.[part] ?? 0)));
  });

  const pitch = clamp(Math.floor(200 / bars.size), 1, 26);
  const gap = pitch > 8 ? 3 : pitch > 3 ? 1 : 0;
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(12 / pitch)));
  const grid = html('div', {class: 'splits', style: `grid-auto-rows: ${pitch - gap}px; row-gap: ${gap}px`});
  [...bars].forEach(([name, time], at) => {
    const share = /** @param {number} part */ part => 100 * time[part] / (sum(time) || 1);
    const parts =
        SPLIT.map(([colour], part) => html('i', {style: `width: ${share(part)}%; background: var(--${colour})`}));
    const lines = SPLIT.map(([, word], part) => `${word}: ${percent(time[part], sum(time))}, ${duration(time[part])}`);
    grid.append(
        html('span', {}, at % stride === 0 ? name : ''),
        withTooltip(html('div', {class: 'split'}, ...parts), () => [name, ...lines]));
  });
  const total = sum(trace.time);
  return section(
      'split', 'Where the time goes', [note(`${duration(total)} in ${counted(trace.threads.length, 'thread')}`)],
      figures(SPLIT.map(([colour, word], part) => [swatch(colour, word), percent(trace.time[part], total)])), grid);
}

/**
 * The first rows at once, and the rest on request.
 * @type {(headings: string[], rows: Content[][], first: number) => HTMLElement}
 */
function shortTable(headings, rows, first) {
  if (rows.length <= first + 1) return table(headings, rows);
  const more = html('button', {class: 'small'}, `Show all ${rows.length}`);
  const holder = html('div', {}, table(headings, rows.slice(0, first)), html('p', {}, more));
  more.onclick = () => holder.replaceChildren(table(headings, rows));
  return holder;
}

/** @param {TraceData} trace */
function pathSection(trace) {
  const {seconds, work, parallelism, shares} = trace.path;
  if (shares.length === 0) return section('path', 'Critical path', [], note('No fragments were recorded.'));
  const rows = shares.map(share => {
    const statement = trace.statements[share.statement];
    return [
      statement.label, lineLink(trace, statement), grouped(share.count), duration(share.seconds),
      percent(share.seconds, seconds)
    ];
  });
  return section(
      'path', 'Critical path', [note(`the longest chain of ${trace.isPartial ? 'recorded ' : ''}dependences`)],
      figures([
        ['on the path', duration(seconds)],
        ['of work in all', duration(work)],
        [`parallelism, for ${counted(trace.threads.length, 'worker')}`, parallelism.toFixed(1)],
      ]),
      shortTable(['Statement', 'Line', '>Count', '>Time', '>Share'], rows, 5));
}

/** @param {TraceData} trace */
function statementsSection(trace) {
  const rows = trace.byTime.map(id => trace.statements[id]).map(statement => {
    const {label, count, seconds} = statement;
    return [
      label, lineLink(trace, statement), grouped(count), duration(seconds / count), duration(seconds),
      percent(seconds, sum(trace.time))
    ];
  });
  return section(
      'statements', 'Statements', [note('shares are of all threads\' time')],
      shortTable(['Statement', 'Line', '>Count', '>Mean', '>Time', '>Share'], rows, 10));
}

/** @param {TraceData} trace */
function messageMatrix(trace) {
  const merged = Math.ceil(trace.ranks / MOST_CELLS);
  const side = Math.ceil(trace.ranks / merged);
  /** @type {Map<number, {count: number, bytes: number}>} */
  const cells = new Map();
  for (const {from, to, count, bytes} of trace.traffic) {
    const key = Math.floor(from / merged) * side + Math.floor(to / merged);
    cells.set(key, {count: count + (cells.get(key)?.count ?? 0), bytes: bytes + (cells.get(key)?.bytes ?? 0)});
  }

  const [left, top, size] = [64, 38, Math.min(84, 340 / side)];
  const edge = side * size;
  const picture = svg(
      'svg', {viewBox: `0 0 ${left + edge} ${top + edge}`, style: `max-width: ${left + edge}px`},
      svg('rect', {x: left, y: top, width: edge, height: edge, fill: 'none', stroke: 'var(--rule)'}),
      svg('text', {x: left + edge / 2, y: 10, 'text-anchor': 'middle'}, 'to rank'),
      svg('text', {transform: `translate(16 ${top + edge / 2}) rotate(-90)`, 'text-anchor': 'middle'}, 'from rank'));
  for (let at = 0; at < side; at += 2 ** Math.max(0, Math.ceil(Math.log2(side / 12)))) {
    picture.append(
        svg('text', {x: left + (at + 0.5) * size, y: top - 7, 'text-anchor': 'middle'}, `${at * merged}`),
        svg('text', {x: left - 7, y: top + (at + 0.5) * size + 4, 'text-anchor': 'end'}, `${at * merged}`));
  }

  /** @param {number} at */
  const ranks = at =>
      merged > 1 ? `ranks ${at * merged}..${Math.min(trace.ranks, (at + 1) * merged) - 1}` : `rank ${at}`;
  const most = Math.max(1, largest([...cells.values()].map(cell => cell.bytes)));
  for (const [key, {count, bytes}] of cells) {
    const [from, to] = [Math.floor(key / side), key % side];
    const [x, y] = [left + to * size, top + from * size];
    const {fill, ink} = heatColour(0.15 + 0.85 * bytes / most);
    const lines = [`From ${ranks(from)} to ${ranks(to)}`, counted(count, 'message'), byteCount(bytes)];
    picture.append(withTooltip(svg('rect', {x, y, width: size, height: size, fill, class: 'cell'}), () => lines));
    if (size < 60) continue;
    [byteCount(bytes), `${grouped(count)}×`].forEach((text, line) => {
      const place = {x: x + size / 2, y: y + size / 2 - 3 + 15 * line};
      picture.append(svg('text', {...place, 'text-anchor': 'middle', style: `fill: ${ink}`}, text));
    });
  }
  return [picture, html('p', {class: 'faint small'}, `The strongest colour is ${byteCount(most)}.`)];
}

/** @param {TraceData} trace */
function messagesSection(trace) {
  const count = sum(trace.traffic.map(pair => pair.count));
  const bytes = sum(trace.traffic.map(pair => pair.bytes));
  if (count === 0) return section('messages', 'Messages', [], note('The ranks sent each other nothing.'));
  const holder = html('div');
  drawInEachScheme(() => holder.replaceChildren(...messageMatrix(trace)));
  return section(
      'messages', 'Messages', [],
      figures([['messages', grouped(count)], ['in all', byteCount(bytes)], ['on average', byteCount(bytes / count)]]),
      holder);
}
