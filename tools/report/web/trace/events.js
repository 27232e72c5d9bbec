// Unpacks the events into typed arrays. page/packed_events.hpp gives their layout. Times here are seconds.

const WAIT = -1;  // In place of a statement.

class Unpacker {
  /** @param {Uint8Array} bytes */
  constructor(bytes, position = 0) {
    this.bytes = bytes;
    this.position = position;
    this.latestStart = 0;
  }

  number() {
    let zigzag = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = this.bytes[this.position++];
      zigzag += (byte & 127) * weight;
    }
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  /** Slower, but exact for all 64 bits. */
  bigNumber() {
    let zigzag = 0n;
    for (let shift = 0n, byte = 128; byte >= 128; shift += 7n) {
      byte = this.bytes[this.position++];
      zigzag |= BigInt(byte & 127) << shift;
    }
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  beginList() {
    this.latestStart = 0;
    return this.number();
  }

  start() { return (this.latestStart += this.number()) / 1e9; }
}

/** Stretches of time, in the order of their starts. */
class Intervals {
  /** @param {number} length */
  constructor(length) {
    this.length = length;
    this.starts = new Float64Array(length);
    this.ends = new Float64Array(length);
  }

  /** @type {(unpacker: Unpacker, at: number) => void} */
  unpack(unpacker, at) {
    this.starts[at] = unpacker.start();
    this.ends[at] = (unpacker.latestStart + unpacker.number()) / 1e9;
  }

  /** @param {number} time */
  firstStartingAfter(time) { return firstThat(this.length, at => this.starts[at] > time); }

  /**
   * For intervals that do not overlap.
   * @param {number} time
   */
  firstEndingAfter(time) { return firstThat(this.length, at => this.ends[at] > time); }
}

/** What one thread did. */
class Lane {
  /**
   * @param {Unpacker} unpacker
   * @param {TraceData} trace
   */
  constructor(unpacker, {indexNames, hasRange}) {
    this.slices = new Intervals(unpacker.beginList());  // Fragments and waits.
    this.statements = new Int32Array(this.slices.length);
    this.indicesAt = new Uint32Array(this.slices.length);  // Indices stay packed until a tooltip needs them.
    this.isCritical = new Uint8Array(this.slices.length);
    for (let at = 0; at < this.slices.length; ++at) {
      this.slices.unpack(unpacker, at);
      this.statements[at] = unpacker.number();
      if (this.statements[at] === WAIT) continue;
      this.indicesAt[at] = unpacker.position;
      for (let left = indexNames[unpacker.number()].length; left > 0; --left) unpacker.number();
    }

    this.communications = new Intervals(unpacker.beginList());
    for (let at = 0; at < this.communications.length; ++at) this.communications.unpack(unpacker, at);

    this.gapsAreRuntime = !hasRange;  // Those between `first` and `last`.
    const recorded = [this.slices, this.communications].filter(intervals => intervals.length > 0);
    this.first = smallest(recorded.map(intervals => intervals.starts[0]));
    this.last = largest(recorded.map(intervals => intervals.ends[intervals.length - 1]));
  }
}

class TraceEvents {
  /**
   * @param {string} base64
   * @param {TraceData} trace
   */
  constructor(base64, trace) {
    const binary = atob(base64);
    this.bytes = new Uint8Array(binary.length);
    for (let at = 0; at < binary.length; ++at) this.bytes[at] = binary.charCodeAt(at);
    this.indexNames = trace.indexNames;
    const unpacker = new Unpacker(this.bytes);
    this.lanes = trace.threads.map(() => new Lane(unpacker, trace));

    this.path = new Intervals(unpacker.beginList());
    this.pathLanes = new Int32Array(this.path.length);
    for (let at = 0; at < this.path.length; ++at) {
      const lane = this.lanes[this.pathLanes[at] = unpacker.number()];
      const position = unpacker.number();
      lane.isCritical[position] = 1;
      this.path.starts[at] = lane.slices.starts[position];
      this.path.ends[at] = lane.slices.ends[position];
    }

    this.messages = new Intervals(unpacker.beginList());
    this.senders = new Int32Array(this.messages.length);
    this.receivers = new Int32Array(this.messages.length);
    this.messageBytes = new Float64Array(this.messages.length);
    for (let at = 0; at < this.messages.length; ++at) {
      this.messages.unpack(unpacker, at);
      this.senders[at] = unpacker.number();
      this.receivers[at] = unpacker.number();
      this.messageBytes[at] = unpacker.number();
    }

    /** @type {{rank: number, times: number[], bytes: number[]}[]} */
    this.memory = [];
    for (let left = unpacker.beginList(); left > 0; --left) {
      const rank = unpacker.number();
      if (this.memory[this.memory.length - 1]?.rank !== rank) this.memory.push({rank, times: [], bytes: []});
      this.memory[this.memory.length - 1].times.push(unpacker.start());
      this.memory[this.memory.length - 1].bytes.push(unpacker.number());
    }
  }

  /** @type {(lane: Lane, at: number) => string} As `t = 3, j = 1`. */
  indicesText(lane, at) {
    const unpacker = new Unpacker(this.bytes, lane.indicesAt[at]);
    return this.indexNames[unpacker.number()].map(name => `${name} = ${unpacker.bigNumber()}`).join(', ');
  }
}
