// The source with the time of each line, and links to its lines.

const CONTEXT_LINES = 3;

/** @param {string} text */
const linesOf = text => text.replace(/(\r\n|\r|\n)$/, '').split(/\r\n|\r|\n/);

/** @type {(trace: TraceData, statement: Statement) => string} */
const lineName = (trace, {source, line}) => source < 0 ? '' : `${trace.sources[source].path}:${line}`;

/** @type {(trace: TraceData, statement: Statement) => Content} */
function lineLink(trace, statement) {
  const title = lineName(trace, statement);
  return title && html('a', {href: `#line-${statement.source}-${statement.line}`, title}, title.replace(/^.*\//, ''));
}

/** @type {(trace: TraceData, statement: Statement) => HTMLElement} */
function excerpt(trace, statement) {
  const text = linesOf(trace.sources[statement.source]?.text ?? '')[statement.line - 1]?.trim();
  return html('div', {class: 'excerpt'}, html('code', {}, lineLink(trace, statement), text || statement.label));
}

/** @type {(statements: Statement[], longest: number, total: number) => HTMLElement} */
function timeCell(statements, longest, total) {
  if (statements.length === 0) return html('td', {class: 'time'});
  const seconds = sum(statements.map(statement => statement.seconds));
  const colour = statements.some(statement => statement.isCode) ? 'code0' : 'runtime';
  const bar = html('i', {style: `width: ${100 * seconds / longest || 0}%; background: var(--${colour})`});
  const parts = [bar, duration(seconds), percent(seconds, total)].map(part => html('span', {}, part));
  const cell = html('td', {class: 'time'}, html('div', {}, ...parts));
  return withTooltip(
      cell,
      () =>
          [duration(seconds),
           ...statements.map(
               ({label, count, seconds: its}) => `${label}: ${grouped(count)} × ${duration(its / count)}`),
  ]);
}

/**
 * Lines far from any that ran are folded away.
 * @type {(source: number, text: string, ran: Map<number, Statement[]>, longest: number, total: number) => HTMLElement}
 */
function listing(source, text, ran, longest, total) {
  const lines = linesOf(text);
  /** @param {number} line */
  const row = line => html(
      'tr', {id: `line-${source}-${line}`, class: ran.has(line) ? 'ran' : ''},
      timeCell(ran.get(line) ?? [], longest, total), html('td', {class: 'number line'}, `${line}`),
      html('td', {class: 'text'}, lines[line - 1]));

  const element = html('table', {class: 'listing'});
  let next = 1;
  /** @param {number} last */
  const showUpTo = last => {
    for (; next <= Math.min(last, lines.length); ++next) element.append(row(next));
  };
  /** @param {number} last */
  const foldUpTo = last => {
    const first = next;
    if (last - first < CONTEXT_LINES) return;
    const button = html('button', {}, `⋯ ${counted(last - first + 1, 'line')}`);
    const fold = element.appendChild(html('tr', {}, html('td', {class: 'time'}), html('td'), html('td', {}, button)));
    button.onclick = () => {
      for (let line = first; line <= last; ++line) fold.before(row(line));
      fold.remove();
    };
    next = last + 1;
  };
  for (const line of [...ran.keys()].filter(each => each <= lines.length).sort((a, b) => a - b)) {
    foldUpTo(line - CONTEXT_LINES - 1);
    showUpTo(line + CONTEXT_LINES);
  }
  foldUpTo(lines.length);
  showUpTo(lines.length);
  return element;
}

/** @param {TraceData} trace */
function sourceSection(trace) {
  const files = trace.sources.map((file, source) => {
    return {...file, source, ran: /** @type {Map<number, Statement[]>} */ (new Map()), seconds: 0};
  });
  for (const statement of trace.byTime.map(id => trace.statements[id])) {
    const file = files[statement.source];
    if (!file) continue;
    file.ran.set(statement.line, [...file.ran.get(statement.line) ?? [], statement]);
    file.seconds += statement.seconds;
  }
  const longest =
      largest(files.flatMap(file => [...file.ran.values()]).map(line => sum(line.map(each => each.seconds))));
  const listings = files.sort((a, b) => b.seconds - a.seconds).map(({path, text, source, ran, seconds}) => {
    return html(
        'details', ran.size > 0 ? {open: ''} : {},
        html('summary', {}, html('code', {}, path), ' ', note(duration(seconds))),
        listing(source, text, ran, longest, sum(trace.time)));
  });
  return section('source', 'Source', [note('time by line, summed over all threads')], ...listings);
}
