// Runs inside the pages that page_test.cpp makes, and uses them as a reader would.

const AWKWARD = '</' +
    'script><' +
    '!--<' +
    'script><img src=x onerror="fail()">\'&amp;';

/** @param {string} line */
const tell = line => parent.document.getElementById('problems')?.append(`${line}\n`);

/** @param {() => void} check */
function checkOnLoad(check) {
  addEventListener('error', event => tell(`${check.name}: ${event.error?.stack ?? 'a resource failed'}`), true);
  addEventListener('securitypolicyviolation', event => tell(`${check.name}: the page asked for ${event.blockedURI}`));
  addEventListener('load', () => {
    check();
    expectEqual(performance.getEntriesByType('resource').length, 0);
    expectEqual(all('[src], [href]:not([href^="#"]):not([href^="data:"])').length, 0);
    expectEqual(byId('page').innerHTML.match(/.{0,60}(NaN|undefined|Infinity)/)?.[0], undefined);
    tell(`${check.name} finished`);
  });
}

/** @type {(actual: unknown, expected: unknown) => void} */
function expectEqual(actual, expected) {
  if (actual !== expected) tell(new Error(`expected ${expected}, found ${actual}`).stack ?? '');
}

/** @type {(text: string, part: string) => void} */
const expectPart = (text, part) => expectEqual(text.includes(part) ? part : text, part);

/** @param {string} selector */
const all = selector => [...document.querySelectorAll(selector)];

/** @param {string} selector */
const textOf = selector => all(selector).map(element => element.textContent).join('|');

/**
 * Returns the tooltip's lines.
 * @param {Element} element
 * @param {PointerEventInit} place
 */
function hover(element, place = {}) {
  element.dispatchEvent(new PointerEvent('pointermove', place));
  return textOf('#tooltip:not([hidden]) div');
}

/**
 * @type {(across: number, y: number) => {clientX: number, clientY: number}} `across` is a share of the lanes' width.
 */
function onTimeline(across, y) {
  const {left, top, width} = byId('timeline').getBoundingClientRect();
  return {clientX: left + LANE_NAMES_WIDTH + across * (width - LANE_NAMES_WIDTH), clientY: top + AXIS_HEIGHT + y};
}

/** @type {(across: number, y: number) => string} */
const hoverTimeline = (across, y) => hover(byId('timeline'), onTimeline(across, y));

/** @type {(across: number, y: number) => string} The activity that is painted there. */
function paintedAt(across, y) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId('timeline'));
  const x = onTimeline(across, y).clientX - canvas.getBoundingClientRect().left;
  const pixel = canvas.getContext('2d')?.getImageData(x, AXIS_HEIGHT + y, 1, 1).data ?? [];
  return ACTIVITIES.find(name => rgbNamed(name).every((part, at) => Math.abs(part - pixel[at]) < 3)) ?? `${pixel}`;
}

/** @param {string} title */
const press = title => all(`button[title="${title}"]`)[0].dispatchEvent(new MouseEvent('click'));

function checkSmallTrace() {
  const [first, second] = [8, 62];  // Heights in the two lanes.
  expectPart(textOf('.finding h3'), 'A serial chain through update');
  expectEqual(textOf('.excerpt'), 'heat.fa:3update(x);|heat.fa:2relax(x);');
  expectEqual(hoverTimeline(0.2, first), 'relax|t = 3, j = 1|heat.fa:2|40 µs, from 0 s|on the critical path|rank 0');
  expectPart(hoverTimeline(0.8, second), 'update|far = -9223372036854775807|heat.fa:3|44 µs, from 56.00 µs');
  expectPart(hoverTimeline(0.41, first), 'Communication|2 µs');
  expectPart(hoverTimeline(0.2, second), 'Idle|50 µs');
  expectPart(hoverTimeline(0.53, second), 'Runtime, between fragments|6 µs');
  expectPart(hoverTimeline(0.45, 51), 'Message of 4 KiB|from rank 0 to rank 1|10 µs');
  expectEqual(hoverTimeline(0.8, 170), '3 KiB live|rank 1: 2 KiB|rank 0: 1 KiB');
  expectEqual([0.2, 0.41, 0.9].map(across => paintedAt(across, first)).join(), 'code1,communication,idle');
  expectEqual([0.2, 0.53, 0.9].map(across => paintedAt(across, second)).join(), 'idle,runtime,code0');

  const timeline = byId('timeline');
  timeline.dispatchEvent(new MouseEvent('dblclick', onTimeline(0, first)));
  expectEqual(textOf('#shown'), '25 µs shown');
  expectPart(hoverTimeline(0.9, first), 'relax');
  timeline.dispatchEvent(new PointerEvent('pointerdown', onTimeline(1, first)));
  hover(timeline, {...onTimeline(0, first), buttons: 1});
  expectEqual([0.5, 0.64, 0.9].map(across => paintedAt(across, first)).join(), 'code1,communication,idle');
  timeline.dispatchEvent(new WheelEvent('wheel', {...onTimeline(0.5, first), deltaY: -100}));
  expectEqual(textOf('#shown'), '25 µs shown');
  timeline.dispatchEvent(new WheelEvent('wheel', {...onTimeline(0.5, first), deltaY: -100, ctrlKey: true}));
  expectEqual(textOf('#shown'), '15.2 µs shown');
  for (let times = 0; times < 30; ++times) timeline.dispatchEvent(new KeyboardEvent('keydown', {code: 'KeyW'}));
  expectPart(hoverTimeline(0.5, first), 'relax');
  press('Show everything');
  expectEqual(textOf('#shown'), '100 µs shown');

  expectPart(hover(all('.split')[1]), 'rank 1|computing: 44%, 44 µs|runtime: 6%');
  expectEqual(textOf('#path .figures b'), '84 µs|84 µs|1.0');
  expectEqual(hover(all('#messages .cell')[0]), 'From rank 0 to rank 1|1 message|4 KiB');
  expectEqual(textOf(all('.excerpt a')[1].getAttribute('href') + ' td'), '40 µs20%|2|  relax(x);');
}

function checkTraceOfARange() {
  expectPart(textOf('.notice'), 'only for t=3');
  expectPart(hoverTimeline(0.53, 62), 'outside the range');
  expectEqual(paintedAt(0.53, 62), '0,0,0,0');
}

function checkDenseTrace() {
  // A lane is 48 pixels high, so the lowest 36 are computing, give or take the fragment at a pixel's edge.
  for (const across of [0.1, 0.5, 0.9]) expectEqual([8, 15].map(y => paintedAt(across, y)).join(), 'runtime,code0');
  for (let times = 0; times < 7; ++times) press('Zoom in');
  expectEqual(textOf('#shown'), '5.49 µs shown');
  expectEqual([0.48, 0.56].map(across => paintedAt(across, 8)).join(), 'runtime,code0');
}

function checkWideTrace() {
  expectPart(hoverTimeline(0.5, 511.5), 'rank 127, thread 6');
  all('#when input').forEach(box => box.dispatchEvent(new MouseEvent('click')));  // Uncovers the lanes.
  expectEqual(paintedAt(0.3, 300), 'code0');
  expectEqual(all('.split').length, 128);
  expectPart(hover(all('#messages .cell')[0]), 'From ranks 0..1 to ranks 0..1');
}

function checkEmptyTrace() { expectPart(textOf('#when'), 'No events were recorded.'); }

function checkAwkwardTrace() {
  for (const place of ['title', 'h1', '.parameters', '.notice pre', '#when .legend', '#path', 'summary', '#line-0-2']) {
    expectPart(textOf(place), AWKWARD);
  }
  expectEqual(hoverTimeline(0.2, 8).split(AWKWARD).length - 1, 3);  // The label, an index and the path.
}

function checkTuning() {
  expectEqual(textOf('.finding h3'), 'Best: depth=1 m=8 on 1 rank × 2 threads, in 1 s');
  expectPart(textOf('.finding p'), 'The default in this layout, depth=1 m=1, takes 2 s (2×).');
  expectEqual(all('.curve').length, 2);
  expectEqual(hover(all('.curve .best')[0]), 'depth=1 m=8|1 rank × 2 threads|1 s|900 ms to 1.1 s in 3 trials|best');
  expectPart(hover(all('.curve .default')[1]), 'depth=1 m=1|2 ranks × 1 thread|4 s');
  expectEqual(textOf('.heat .cell'), '▢ 2 s|◯ 1 s|2 s|4 s|2 s|✕');
  choose('#heat select', 1);
  expectEqual(textOf('.heat .cell'), '▢ 4 s|◯ 2 s|4 s|8 s|4 s|8 s');
  expectPart(textOf('#layouts td'), '2 ranks × 1 thread|depth=1 m=8|2 s|1.8 s to 2.2 s|2×|depth=1 m=1|4 s|2×');
  expectEqual(textOf('#failures td'), 'depth=2 m=64|1 rank × 2 threads|failed: out of memory');
}

/** @type {(selector: string, option: number) => void} */
function choose(selector, option) {
  const select = /** @type {HTMLSelectElement} */ (all(selector)[0]);
  select.selectedIndex = option;
  select.dispatchEvent(new Event('change'));
}

function checkTuningOfSizes() {
  expectEqual(textOf('.finding h3'), 'Best: m=8 on 1 rank × 2 threads, in 2 s');
  expectEqual(all('.heat .cell').length, 6);
  choose('select', 0);
  expectEqual(textOf('.finding h3'), 'Best: m=8 on 1 rank × 2 threads, in 1 s');
}

function checkEmptyTuning() {
  expectPart(textOf('.notice'), 'did not finish');
  expectEqual(textOf('.finding h3'), 'No point has finished');
}

function checkAwkwardTuning() {
  for (const place of ['h1', '.finding h3', '.curve', '.heat', '#layouts', '.reason'])
    expectPart(textOf(place), AWKWARD);
}
