// The page of a trace, from top to bottom. page/page.cpp writes its data.

/**
 * @typedef {{label: string, isCode: boolean, source: number, line: number, count: number, seconds: number}} Statement
 * @typedef {{headline: string, explanation: string, cost: number, statements: number[]}} Diagnosis
 * @typedef {{statement: number, count: number, seconds: number}} PathShare
 *
 * @typedef {object} TraceData
 * @property {string} program
 * @property {string} brief
 * @property {string} processor
 * @property {number} ranks
 * @property {number} clockError
 * @property {boolean} hasRange Whether the gaps between events may hide others.
 * @property {boolean} isPartial Whether the events leave out part of the run.
 * @property {{name: string, value: string, tunable: boolean}[]} parameters
 * @property {{path: string, text: string}[]} sources
 * @property {Statement[]} statements
 * @property {number[]} byTime The statements that ran, the longest first.
 * @property {{rank: number, thread: number, time: number[]}[]} threads
 * @property {number[]} time Computing, runtime, communication and idle.
 * @property {{from: number, to: number, count: number, bytes: number}[]} traffic
 * @property {number[]} peakLiveBytes
 * @property {string[][]} indexNames
 * @property {{text: string, quotation: string}[]} notices
 * @property {Diagnosis[]} diagnoses
 * @property {{seconds: number, work: number, parallelism: number, shares: PathShare[]}} path
 */

/** @type {(trace: TraceData, diagnosis: Diagnosis) => HTMLElement} */
function diagnosisCard(trace, {headline, explanation, cost, statements}) {
  const price = cost > 0 ? html('span', {class: 'faint'}, `costs about ${duration(cost)}`) : '';
  return html(
      'div', {class: cost > 0 ? 'finding' : 'finding good'},
      html('div', {class: 'row'}, html('h3', {}, headline), price), html('p', {}, explanation),
      ...statements.map(id => excerpt(trace, trace.statements[id])));
}

/** @param {TraceData} trace */
function showTrace(trace) {
  const events = new TraceEvents(byId('events').textContent ?? '', trace);
  const timeline = events.lanes.some(lane => lane.first <= lane.last) ? new Timeline(trace, events) : null;
  const notices = trace.notices.map(
      ({text, quotation}) => html('div', {class: 'notice'}, text, quotation && html('pre', {}, quotation)));
  const peak = largest(trace.peakLiveBytes);
  const memory = peak > 0 ? `, up to ${byteCount(peak)} live${trace.ranks > 1 ? ' in a rank' : ''}` : '';
  const brief = `${trace.brief}${memory}, on ${trace.processor}`;

  document.title = `${trace.program}: trace`;
  byId('page').append(
      pageHeader(trace.program, brief, trace.parameters), ...notices,
      ...trace.diagnoses.map(diagnosis => diagnosisCard(trace, diagnosis)),
      timeline?.section() ?? section('when', 'Timeline', [], note('No events were recorded.')),
      html('div', {class: 'columns'}, splitSection(trace), pathSection(trace)),
      html('div', {class: 'columns'}, statementsSection(trace), trace.ranks > 1 ? messagesSection(trace) : ''),
      trace.sources.length > 0 ? sourceSection(trace) : '');
  drawInEachScheme(() => timeline?.draw());
}

showTrace(JSON.parse(byId('data').textContent ?? ''));
