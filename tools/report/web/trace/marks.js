// What the timeline draws around and over its lanes. The origin is the top left corner of the first lane.

/**
 * More lines between lanes than this would hide the lanes.
 * @param {Rows} rows
 */
const mostLinks = rows => clamp(rows.height * 0.8, 80, 400);

/** @type {(context: CanvasRenderingContext2D, view: View, height: number) => void} */
function drawTimeAxis(context, view, height) {
  const {step, ticks} = roundTicks(view.from, view.to, Math.max(2, view.width / 110));
  context.textAlign = 'center';
  for (const time of ticks) {
    const x = Math.round(view.x(time));
    context.fillStyle = colourNamed('rule');
    context.fillRect(x, -6, 1, height + 6);
    context.fillStyle = colourNamed('faint');
    const text = instant(time, step, view.to);
    context.fillText(text, Math.min(x, view.width - context.measureText(text).width / 2), -14);
  }
}

/** @type {(trace: TraceData, lane: number) => string} */
function laneName(trace, lane) {
  const {rank, thread} = trace.threads[lane];
  if (trace.ranks === 1) return `thread ${thread}`;
  return trace.threads.length === trace.ranks ? `rank ${rank}` : `rank ${rank}, thread ${thread}`;
}

/** @type {(context: CanvasRenderingContext2D, trace: TraceData, rows: Rows) => void} */
function drawLaneNames(context, trace, rows) {
  context.textAlign = 'right';
  context.fillStyle = colourNamed('faint');
  const ranksOnly = rows.pitch < 13 && trace.ranks > 1;
  const named = trace.threads.map((_, lane) => lane).filter(lane => !ranksOnly || trace.threads[lane].thread === 0);
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(13 * named.length / rows.height)));
  for (const lane of named.filter((_, at) => at % stride === 0)) {
    const name = ranksOnly ? `rank ${trace.threads[lane].rank}` : laneName(trace, lane);
    context.fillText(name, -10, rows.tops[lane] + Math.max(5, rows.thickness / 2));
  }
}

/**
 * Parts the fragments that are wide enough to tell apart, and names those that have room.
 * @type {(context: CanvasRenderingContext2D, view: View, trace: TraceData, events: TraceEvents, painter: LanePainter)
 *     => void}
 */
function drawFragmentNames(context, view, trace, events, painter) {
  const {tops, thickness} = painter.rows;
  if (thickness < 5) return;
  const inks = ACTIVITIES.map(name => inkOn(rgbNamed(name)));
  const paper = colourNamed('paper');
  context.textAlign = 'left';
  events.lanes.forEach((lane, row) => {
    const {starts, ends, length} = lane.slices;
    let at = lane.slices.firstEndingAfter(view.from);
    while (at < length && starts[at] < view.to) {
      const left = Math.max(view.x(starts[at]), -1);
      const room = Math.min(view.x(ends[at]), view.width) - left;
      if (room >= 8 && lane.statements[at] !== WAIT) {
        context.fillStyle = paper;
        context.fillRect(Math.floor(left), tops[row], 1, thickness);
        if (room >= 30 && thickness >= 13) {
          const {label} = trace.statements[lane.statements[at]];
          const fitting = [`${label}  ${events.indicesText(lane, at)}`, label].find(
              text => context.measureText(text).width < room - 8);
          context.fillStyle = inks[painter.slices[row].activities[at]];
          context.fillText(fitting ?? '', left + 5, tops[row] + thickness / 2 + 1);
        }
      }
      at = Math.max(at + 1, lane.slices.firstEndingAfter(starts[at] + 8 * view.perPixel));
    }
  });
}

/**
 * A bar under each of the path's fragments, and a line from each to the next while they are few.
 * @type {(context: CanvasRenderingContext2D, view: View, events: TraceEvents, rows: Rows) => void}
 */
function drawCriticalPath(context, view, {path, pathLanes}, rows) {
  const first = Math.max(0, path.firstEndingAfter(view.from) - 1);
  const last = Math.min(path.length, path.firstStartingAfter(view.to) + 1);
  const linked = last - first <= mostLinks(rows) / 2;
  /** @param {number} at */
  const level = at => rows.tops[pathLanes[at]] + (rows.gap > 1 ? rows.thickness + 2 : rows.thickness - 1);
  context.fillStyle = context.strokeStyle = colourNamed('ink');
  context.beginPath();
  for (let at = first; at < last;) {
    const left = clamp(view.x(path.starts[at]), -1, view.width);
    const right = clamp(view.x(path.ends[at]), -1, view.width);
    context.fillRect(left, level(at) - 1, Math.max(0.7, right - left), rows.gap > 1 ? 3 : 2);
    if (linked && at > first && pathLanes[at] !== pathLanes[at - 1]) {
      context.moveTo(view.x(path.ends[at - 1]), level(at - 1));
      context.lineTo(view.x(path.starts[at]), level(at));
    }
    at = linked ? at + 1 : Math.max(at + 1, path.firstEndingAfter(path.starts[at] + view.perPixel));
  }
  context.setLineDash([2, 2]);
  context.stroke();
  context.setLineDash([]);
}

/**
 * The messages that are under way in the view, or null if they are too many to draw.
 * @type {(view: View, messages: Intervals, rows: Rows) => number[]|null}
 */
function messagesInView(view, messages, rows) {
  const found = [];
  for (let at = messages.firstStartingAfter(view.to) - 1; at >= 0; --at) {
    if (messages.ends[at] >= view.from && found.push(at) > mostLinks(rows)) return null;
  }
  return found;
}

/** @type {(view: View, events: TraceEvents, rows: Rows, at: number) => [number, number, number, number]} */
const messageLine = (view, {messages, senders, receivers}, rows, at) =>
    [view.x(messages.starts[at]), rows.middle(senders[at]), view.x(messages.ends[at]), rows.middle(receivers[at])];

/** @type {(context: CanvasRenderingContext2D, view: View, events: TraceEvents, rows: Rows, shown: number[]) => void} */
function drawMessages(context, view, events, rows, shown) {
  const lines = new Path2D();
  const heads = new Path2D();
  for (const at of shown) {
    const [fromX, fromY, x, y] = messageLine(view, events, rows, at);
    lines.moveTo(fromX, fromY);
    lines.lineTo(x, y);
    const angle = Math.atan2(y - fromY, x - fromX);
    heads.moveTo(x, y);
    for (const side of [-0.4, 0.4]) heads.lineTo(x - 7 * Math.cos(angle + side), y - 7 * Math.sin(angle + side));
  }
  context.fillStyle = context.strokeStyle = colourNamed('ink');
  context.globalAlpha = shown.length > mostLinks(rows) / 2 ? 0.4 : 0.75;
  context.stroke(lines);
  context.fill(heads);
  context.globalAlpha = 1;
}

/** @type {(line: [number, number, number, number], x: number, y: number) => number} */
function distanceFromLine([fromX, fromY, toX, toY], x, y) {
  const [across, down] = [toX - fromX, toY - fromY];
  const along = clamp(((x - fromX) * across + (y - fromY) * down) / (across ** 2 + down ** 2 || 1), 0, 1);
  return Math.hypot(fromX + along * across - x, fromY + along * down - y);
}
