// The timeline: which stretch it shows, how the reader moves that, and what lies under the pointer.

const AXIS_HEIGHT = 24;
const LANE_NAMES_WIDTH = 84;
const SHORTEST_VIEW = 2e-7;  // Seconds.

/** A stretch of time over so many pixels. */
class View {
  /**
   * @param {number} from
   * @param {number} to
   * @param {number} width
   */
  constructor(from, to, width) {
    this.from = from;
    this.to = to;
    this.width = width;
    this.perPixel = (to - from) / width;
  }

  /** @param {number} time */
  x(time) { return (time - this.from) / this.perPixel; }

  /** @param {number} x */
  time(x) { return this.from + x * this.perPixel; }
}

class Timeline {
  /**
   * @param {TraceData} trace
   * @param {TraceEvents} events
   */
  constructor(trace, events) {
    this.trace = trace;
    this.events = events;
    this.rows = new Rows(trace.threads);
    this.painter = new LanePainter(trace, events.lanes, this.rows);
    this.memory = events.memory.length > 0 ? new MemoryChart(events.memory) : null;
    this.memoryTop = this.rows.height + 18;
    this.height = this.memory ? this.memoryTop + MEMORY_HEIGHT : this.rows.height;
    this.margin = LANE_NAMES_WIDTH + (laneName(trace, 0).includes(',') && this.rows.pitch >= 13 ? 36 : 0);

    this.first = Math.min(trace.isPartial ? Infinity : 0, smallest(events.lanes.map(lane => lane.first)));
    this.last = Math.max(this.first + SHORTEST_VIEW, largest(events.lanes.map(lane => lane.last)));
    this.view = new View(this.first, this.last, 1);
    /** @type {number[]} */
    this.shownMessages = [];

    this.canvas = html('canvas', {id: 'timeline', tabindex: 0, role: 'img', 'aria-label': 'What each thread did when'});
    this.buffer = html('canvas');
    this.status = html('span', {id: 'shown', class: 'faint small'});
    this.pathBox = html('input', {type: 'checkbox', checked: ''});
    this.messagesBox = html('input', {type: 'checkbox', checked: ''});
    this.listen();
  }

  section() {
    /** @type {(text: string, title: string, act: () => void) => HTMLElement} */
    const button = (text, title, act) => Object.assign(html('button', {title}, text), {onclick: act});
    const controls = html(
        'span', {class: 'row controls end'}, html('label', {}, this.pathBox, 'critical path'),
        this.events.messages.length > 0 ? html('label', {}, this.messagesBox, 'messages') : '',
        button('−', 'Zoom out', () => this.zoom(3)), button('+', 'Zoom in', () => this.zoom(1 / 3)),
        button('All', 'Show everything', () => this.zoom(Infinity)));
    const clocks = this.trace.ranks > 1 ? ` The ranks' clocks agree within ${duration(this.trace.clockError)}.` : '';
    return section(
        'when', 'Timeline', [this.status, controls],
        html(
            'div', {class: 'row legend'}, ...this.painter.legend(),
            html('span', {}, html('b', {}, '▬ '), 'critical path')),
        this.canvas,
        html(
            'div', {class: 'row legend', style: `margin-left: ${this.margin}px`}, ...this.memory?.legend() ?? [],
            html(
                'span', {class: 'faint end'},
                `Ctrl+wheel, a double click or W and S zoom. Dragging or A and D pan.${clocks}`)));
  }

  listen() {
    const {canvas} = this;
    /** @param {MouseEvent} event */
    const xOf = event => event.clientX - canvas.getBoundingClientRect().left - this.margin;
    withTooltip(canvas, event => {
      return event.buttons ?
          [] :
          this.describe(xOf(event), event.clientY - canvas.getBoundingClientRect().top - AXIS_HEIGHT);
    });

    let grabbed = 0;  // The time that stays under the pointer in a drag.
    canvas.addEventListener('pointerdown', event => {
      grabbed = this.view.time(xOf(event));
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', event => {
      if (event.buttons === 1) this.pan(this.view.x(grabbed) - xOf(event));
    });
    canvas.addEventListener('dblclick', event => this.zoom(event.shiftKey ? 4 : 1 / 4, xOf(event)));
    canvas.addEventListener('wheel', event => {
      const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (!sideways && !event.ctrlKey && !event.metaKey) return;  // The plain wheel scrolls the page.
      event.preventDefault();
      showTooltip(event, []);
      if (sideways) return this.pan(event.deltaX);
      this.zoom(Math.exp(clamp(event.deltaY / 100, -0.5, 0.5)), xOf(event));
    }, {passive: false});
    canvas.addEventListener('keydown', event => {
      const step = this.view.width / 8;
      /** @type {Record<string, () => void>} */
      const keys = {
        KeyW: () => this.zoom(1 / 1.5),
        KeyS: () => this.zoom(1.5),
        KeyA: () => this.pan(-step),
        KeyD: () => this.pan(step),
      };
      if (!event.ctrlKey && !event.metaKey) keys[event.code]?.();
    });
    for (const box of [this.pathBox, this.messagesBox]) box.addEventListener('change', () => this.draw());
    addEventListener('resize', () => this.draw());
  }

  /**
   * @param {number} factor Of the length of the stretch.
   * @param {number} x The place that keeps its time.
   */
  zoom(factor, x = this.view.width / 2) {
    const length = clamp((this.view.to - this.view.from) * factor, SHORTEST_VIEW, this.last - this.first);
    this.show(this.view.time(x) - length * x / this.view.width, length);
  }

  /** @param {number} pixels */
  pan(pixels) { this.show(this.view.time(pixels), this.view.to - this.view.from); }

  /** @type {(from: number, length: number) => void} */
  show(from, length) {
    const start = clamp(from, this.first, this.last - length);
    this.view = new View(start, start + length, this.view.width);
    this.draw();
  }

  draw() {
    const {canvas, buffer, rows, events, trace} = this;
    const view = this.view = new View(this.view.from, this.view.to, Math.max(1, canvas.clientWidth - this.margin));
    const height = AXIS_HEIGHT + this.height + 8;
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.translate(this.margin, AXIS_HEIGHT);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = 'middle';
    drawTimeAxis(context, view, this.height);
    drawLaneNames(context, trace, rows);
    this.memory?.draw(context, view, this.memoryTop);

    context.beginPath();
    context.rect(0, 0, view.width, rows.height);
    context.clip();
    [buffer.width, buffer.height] = [view.width, rows.height];
    buffer.getContext('2d')?.putImageData(this.painter.paint(view), 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(buffer, 0, 0);
    drawFragmentNames(context, view, trace, events, this.painter);
    if (this.pathBox.checked) drawCriticalPath(context, view, events, rows);
    const messages = this.messagesBox.checked ? messagesInView(view, events.messages, rows) : [];
    this.shownMessages = messages ?? [];
    drawMessages(context, view, events, rows, this.shownMessages);
    this.status.textContent =
        `${duration(view.to - view.from)} shown${messages ? '' : '; zoom in to see the messages'}`;
  }

  /** @type {(x: number, y: number) => string[]} */
  describe(x, y) {
    const {view, events, trace} = this;
    if (x < 0) return [];
    if (this.memory && y >= this.memoryTop) return this.memory.describe(view.time(x));
    const message =
        this.shownMessages.find(at => distanceFromLine(messageLine(view, events, this.rows, at), x, y) < 2.5);
    if (message !== undefined) {
      const [from, to] = [events.senders[message], events.receivers[message]].map(lane => trace.threads[lane].rank);
      return [
        `Message of ${byteCount(events.messageBytes[message])}`,
        `from rank ${from} to rank ${to}`,
        this.timing(events.messages.starts[message], events.messages.ends[message]),
      ];
    }
    const row = this.rows.laneAt(y);
    const lines = row < 0 ? [] : this.describeLane(events.lanes[row], view.time(x));
    return lines.length > 0 ? [...lines, laneName(trace, row)] : [];
  }

  /** @type {(lane: Lane, time: number) => string[]} */
  describeLane(lane, time) {
    const {slices, communications} = lane;
    if (time < lane.first || time >= lane.last) return [];
    const call = communications.firstEndingAfter(time);
    if (communications.starts[call] <= time) {
      return ['Communication', this.timing(communications.starts[call], communications.ends[call])];
    }
    const at = slices.firstEndingAfter(time);
    if (!(slices.starts[at] <= time)) {
      const from = Math.max(slices.ends[at - 1] ?? lane.first, communications.ends[call - 1] ?? lane.first);
      const to = Math.min(slices.starts[at] ?? lane.last, communications.starts[call] ?? lane.last);
      return [
        lane.gapsAreRuntime ? 'Runtime, between fragments' : 'Runtime, or events outside the range',
        this.timing(from, to)
      ];
    }
    const timing = this.timing(slices.starts[at], slices.ends[at]);
    if (lane.statements[at] === WAIT) return ['Idle', timing];
    const statement = this.trace.statements[lane.statements[at]];
    return [
      statement.label,
      this.events.indicesText(lane, at),
      lineName(this.trace, statement),
      timing,
      lane.isCritical[at] ? 'on the critical path' : '',
    ];
  }

  /** @type {(from: number, to: number) => string} */
  timing(from, to) { return `${duration(to - from)}, from ${instant(from, Math.max(1e-9, this.view.perPixel), from)}`; }
}
