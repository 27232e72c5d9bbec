// The page of a tuning file, from top to bottom. page/page.cpp writes its data.

/**
 * @typedef {object} Point
 * @property {string} problem Its values that are not tunables, or nothing if all points agree in those.
 * @property {Record<string, string>} tunables
 * @property {number} ranks
 * @property {number} threads
 * @property {boolean} isDefault
 * @property {boolean} isBest Of its problem and layout.
 * @property {number} trials
 * @property {number} cutOff The seconds after which a trial was given up, or 0.
 * @property {string} failure
 * @property {{median: number, fastest: number, slowest: number}|null} time Null if it failed or never finished. The
 *     median is the tuner's, with the machine's drift taken out.
 *
 * @typedef {object} TuningData
 * @property {string} program
 * @property {string} processor
 * @property {number} cpus
 * @property {Record<string, string>} parameters
 * @property {string[]} tunables
 * @property {boolean} isSweep
 * @property {boolean} complete
 * @property {number} seconds
 * @property {Point[]} points
 */

/** @param {Point[]} points Of one problem. */
function verdict(points) {
  const best = bestOf(points);
  if (!best?.time) return html('div', {class: 'finding'}, html('h3', {}, 'No point has finished'));
  const usual = points.find(point => point.isDefault && layoutName(point) === layoutName(best));
  let comparison = `Its ${counted(best.trials, 'trial')} took ${spreadText(best)}.`;
  if (usual === best) {
    comparison += ' It is the program\'s own default.';
  } else if (usual) {
    const outcome = usual.time ? `takes ${outcomeText(usual)} (${slowdown(usual, best)})` : 'did not finish';
    comparison += ` The default in this layout, ${tunablesText(usual)}, ${outcome}.`;
  }
  const headline = `Best: ${tunablesText(best) || 'running'} on ${layoutName(best)}, in ${outcomeText(best)}`;
  return html('div', {class: 'finding good'}, html('h3', {}, headline), html('p', {}, comparison));
}

/** @param {Point[]} points Of one problem. */
function layoutsSection(points) {
  const rows = layoutsOf(points).map(layout => {
    const own = points.filter(point => layoutName(point) === layout);
    const best = bestOf(own) ?? own[0];
    const usual = own.find(point => point.isDefault);
    return [
      layout, best.time ? tunablesText(best) : '', outcomeText(best), spreadText(best),
      best.time && best === bestOf(points) ? 'fastest' : slowdown(best, bestOf(points)),
      ...usual ? [tunablesText(usual), outcomeText(usual), usual === best ? '' : slowdown(usual, best)] : ['', '', '']
    ];
  });
  const headings =
      ['Layout', 'Best', '>Time', '>Spread', '>Against the fastest', '>Default', '>Time', '>Against the best'];
  return section('layouts', 'Threads against processes', [], table(headings, rows));
}

/** @param {Point[]} points */
function failuresSection(points) {
  const rows = points.filter(point => point.failure).map(point => {
    return [pointName(point), layoutName(point), html('code', {class: 'reason'}, point.failure)];
  });
  return rows.length > 0 ? section('failures', 'Failed points', [], table(['Point', 'Layout', 'Reason'], rows)) : '';
}

/** @param {Point[]} points Of one problem. */
function pointsSection(points) {
  const best = bestOf(points);
  const rows = [...points].sort((a, b) => medianOf(a) - medianOf(b) || 0).map(point => {
    return [
      pointName(point), layoutName(point), roleText(point), grouped(point.trials), outcomeText(point),
      spreadText(point), slowdown(point, best)
    ];
  });
  const list = table(['Point', 'Layout', '', '>Trials', '>Time', '>Spread', '>Against the fastest'], rows);
  return section(
      'points', 'All points', [],
      html('details', {}, html('summary', {}, `${counted(rows.length, 'point')}, fastest first`), list));
}

/** @type {(tuning: TuningData, problem: string) => Content[]} */
function problemSections(tuning, problem) {
  const points = tuning.points.filter(point => point.problem === problem);
  const all = [...tuning.tunables.map(tunableDimension), PROBLEM];
  const varying = all.filter(dimension => valuesOf(points, dimension).length > 1);
  const hasProblems = valuesOf(tuning.points, PROBLEM).length > 1;
  const dimensions = hasProblems ? [...varying, PROBLEM] : varying;
  return [
    verdict(points),
    dimensions.length > 0 ?
        curveSection(varying.length > 0 ? points : tuning.points, varying.length > 0 ? varying : dimensions) :
        '',
    dimensions.length > 1 ? heatSection(tuning.points, dimensions, problem) : '',
    points.length > 0 ? layoutsSection(points) : '',
    failuresSection(tuning.points),
    pointsSection(points),
  ];
}

/** @param {TuningData} tuning */
function showTuning(tuning) {
  const problems = valuesOf(tuning.points, PROBLEM);
  const largestProblem = problems[problems.length - 1];
  const body = html('div');
  /** @param {string} problem */
  const show = problem => body.replaceChildren(...problemSections(tuning, problem));
  const work =
      `${counted(tuning.points.length, 'point')} and ${counted(sum(tuning.points.map(each => each.trials)), 'trial')}`;
  const brief = `${tuning.isSweep ? 'sweep' : 'search'} of ${work} in ${duration(tuning.seconds)}, ` +
      `on ${counted(tuning.cpus, 'CPU')} of ${tuning.processor}`;

  document.title = `${tuning.program}: tuning`;
  byId('page').append(
      pageHeader(tuning.program, brief, Object.entries(tuning.parameters).map(([name, value]) => ({name, value}))),
      tuning.complete ? '' : html('div', {class: 'notice'}, 'The tuning did not finish, so a better point may exist.'),
      problems.length > 1 ? choice('Problem', problems, largestProblem, show) : '', body);
  show(largestProblem);
}

showTuning(JSON.parse(byId('data').textContent ?? ''));
