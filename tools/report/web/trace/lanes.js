// Paints the lanes. Each column of pixels is a stacked bar of what the thread did in that column's time, so the picture
// shows shares from afar and single fragments from close by, and never drops a short one.

// From the bottom of a bar to its top.
const ACTIVITIES = ['code0', 'code1', 'code2', 'code3', 'other-code', 'runtime', 'communication', 'idle'];
const [OTHER_CODE, RUNTIME, COMMUNICATION, IDLE] = [4, 5, 6, 7];
const BLOCK = 32;  // Slices whose seconds are summed in advance.

/** The seconds that a thread's intervals give to each activity. */
class Coverage {
  /**
   * @param {Intervals} intervals
   * @param {(at: number) => number} activityOf
   */
  constructor(intervals, activityOf) {
    this.intervals = intervals;
    this.activities = new Uint8Array(intervals.length);
    this.blocks = new Float64Array(Math.ceil(intervals.length / BLOCK) * ACTIVITIES.length);
    for (let at = 0; at < intervals.length; ++at) {
      this.activities[at] = activityOf(at);
      const block = Math.floor(at / BLOCK) * ACTIVITIES.length;
      this.blocks[block + this.activities[at]] += intervals.ends[at] - intervals.starts[at];
    }
  }

  /**
   * @param {Float64Array} seconds For each column, one sum for each activity.
   * @param {View} view
   */
  addTo(seconds, view) {
    const {starts, ends, length} = this.intervals;
    const count = ACTIVITIES.length;
    let at = this.intervals.firstEndingAfter(view.from);
    for (let column = 0; column < view.width && at < length; ++column) {
      const left = view.from + column * view.perPixel;
      const right = left + view.perPixel;
      while (at < length && starts[at] < right) {
        if (at % BLOCK === 0 && at + BLOCK <= length && starts[at] >= left && ends[at + BLOCK - 1] <= right) {
          for (let each = 0; each < count; ++each)
            seconds[column * count + each] += this.blocks[at / BLOCK * count + each];
          at += BLOCK;
          continue;
        }
        seconds[column * count + this.activities[at]] +=
            Math.max(0, Math.min(ends[at], right) - Math.max(starts[at], left));
        if (ends[at] > right) break;
        ++at;
      }
    }
  }
}

/** Where the lanes lie from top to bottom. Past 512 of them, neighbours share a row. */
class Rows {
  /** @param {TraceData['threads']} threads */
  constructor(threads) {
    const ranks = new Set(threads.map(thread => thread.rank)).size;
    this.lanesEach = Math.ceil(threads.length / 512);
    const count = Math.ceil(threads.length / this.lanesEach);
    this.pitch = clamp(Math.floor(540 / count), 1, count <= 4 ? 54 : 36);
    this.gap = this.pitch >= 16 ? 6 : this.pitch >= 6 ? 1 : 0;  // The wide one holds the critical path.
    this.thickness = this.pitch - this.gap;
    const rankGap = ranks === threads.length || ranks > 32 || this.lanesEach > 1 ? 0 : this.pitch >= 16 ? 8 : 3;
    let gaps = 0;
    this.tops = threads.map((thread, lane) => {
      if (lane > 0 && thread.rank !== threads[lane - 1].rank) gaps += rankGap;
      return Math.floor(lane / this.lanesEach) * this.pitch + gaps;
    });
    this.height = count * this.pitch + gaps;
  }

  /** @param {number} lane */
  middle(lane) { return this.tops[lane] + this.thickness / 2; }

  /**
   * Returns -1 where there is none.
   * @param {number} y
   */
  laneAt(y) { return this.tops.findIndex(top => y >= top && y < top + this.pitch); }
}

class LanePainter {
  /**
   * @param {TraceData} trace
   * @param {Lane[]} lanes
   * @param {Rows} rows
   */
  constructor(trace, lanes, rows) {
    /** @type {Map<string, number>} */
    const secondsByLabel = new Map();
    for (const {label, isCode, seconds} of trace.byTime.map(id => trace.statements[id])) {
      if (isCode) secondsByLabel.set(label, (secondsByLabel.get(label) ?? 0) + seconds);
    }
    this.labels = [...secondsByLabel].sort((a, b) => b[1] - a[1]).map(([label]) => label);
    const activities = trace.statements.map(({label, isCode}) => {
      const place = this.labels.indexOf(label);
      return isCode ? (place < 0 ? OTHER_CODE : Math.min(place, OTHER_CODE)) : RUNTIME;
    });

    this.lanes = lanes;
    this.rows = rows;
    this.slices = lanes.map(
        ({slices, statements}) =>
            new Coverage(slices, at => statements[at] === WAIT ? IDLE : activities[statements[at]]));
    this.communications = lanes.map(lane => new Coverage(lane.communications, () => COMMUNICATION));
  }

  legend() {
    const code = this.labels.slice(0, OTHER_CODE).map((label, at) => swatch(ACTIVITIES[at], label));
    if (this.labels.length > OTHER_CODE) code.push(swatch('other-code', 'other code'));
    return [...code, ...ACTIVITIES.slice(RUNTIME).map(name => swatch(name, name))];
  }

  /** @param {View} view */
  paint(view) {
    const picture = new ImageData(view.width, this.rows.height);
    const colours = Float64Array.from(ACTIVITIES.flatMap(rgbNamed));
    const seconds = new Float64Array(view.width * ACTIVITIES.length);
    const shares = new Float64Array(seconds.length);
    const {lanesEach, tops, thickness} = this.rows;
    for (let first = 0; first < this.lanes.length; first += lanesEach) {
      const sharing = Math.min(lanesEach, this.lanes.length - first);
      shares.fill(0);
      for (let lane = first; lane < first + sharing; ++lane) {
        seconds.fill(0);
        this.slices[lane].addTo(seconds, view);
        this.communications[lane].addTo(seconds, view);
        addShares(shares, seconds, this.lanes[lane], view, 1 / (sharing * view.perPixel));
      }
      // Among wide fragments, bars would only fray the edges: there each column is one colour.
      const {slices} = this.lanes[first];
      const areWide = slices.firstStartingAfter(view.to) - slices.firstEndingAfter(view.from) < view.width / 3;
      paintBars(picture, tops[first], areWide ? 1 : thickness, shares, colours);
      const [top, line] = [4 * view.width * tops[first], 4 * view.width];
      for (let y = 1; areWide && y < thickness; ++y) picture.data.copyWithin(top + y * line, top, top + line);
    }
    return picture;
  }
}

/**
 * Gives the runtime the time that nothing covers, and takes communication inside a fragment from that fragment.
 * @type {(shares: Float64Array, seconds: Float64Array, lane: Lane, view: View, weight: number) => void}
 */
function addShares(shares, seconds, lane, view, weight) {
  for (let column = 0, base = 0; column < view.width; ++column, base += ACTIVITIES.length) {
    const left = view.from + column * view.perPixel;
    const recorded = Math.min(lane.last, left + view.perPixel) - Math.max(lane.first, left);
    if (!(recorded > 0)) continue;
    let code = 0;
    for (let activity = 0; activity < RUNTIME; ++activity) code += seconds[base + activity];
    const rest = Math.max(0, recorded - seconds[base + COMMUNICATION] - seconds[base + IDLE]);
    const codeWeight = code > rest ? weight * rest / code : weight;
    for (let activity = 0; activity < RUNTIME; ++activity)
      shares[base + activity] += seconds[base + activity] * codeWeight;
    shares[base + RUNTIME] += (lane.gapsAreRuntime ? Math.max(0, rest - code) : seconds[base + RUNTIME]) * weight;
    shares[base + COMMUNICATION] += seconds[base + COMMUNICATION] * weight;
    shares[base + IDLE] += seconds[base + IDLE] * weight;
  }
}

/**
 * A pixel that several activities share gets the mean of their colours, so a row of any thickness is true.
 * @type {(picture: ImageData, top: number, thickness: number, shares: Float64Array, colours: Float64Array) => void}
 */
function paintBars({data, width}, top, thickness, shares, colours) {
  const count = ACTIVITIES.length;
  for (let column = 0; column < width; ++column) {
    let activity = 0;
    let left = shares[column * count] * thickness;
    for (let y = top + thickness - 1; y >= top && activity < count; --y) {
      let red = 0, green = 0, blue = 0, covered = 0;
      while (activity < count) {
        const part = Math.min(left, 1 - covered);
        red += part * colours[3 * activity];
        green += part * colours[3 * activity + 1];
        blue += part * colours[3 * activity + 2];
        covered += part;
        left -= part;
        if (left > 0) break;
        if (++activity < count) left = shares[column * count + activity] * thickness;
      }
      if (covered === 0) break;
      const pixel = 4 * (y * width + column);
      data[pixel] = red / covered;
      data[pixel + 1] = green / covered;
      data[pixel + 2] = blue / covered;
      data[pixel + 3] = 255 * covered;
    }
  }
}
