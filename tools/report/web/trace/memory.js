// Live memory over time, under the lanes and on their axis.

const MEMORY_HEIGHT = 84;
const COLOURED_RANKS = 4;

class MemoryChart {
  /** @param {TraceEvents['memory']} ranks */
  constructor(ranks) {
    this.ranks = ranks;
    const peaks = ranks.map(rank => largest(rank.bytes));
    this.peak = Math.max(1, largest(peaks));
    this.fullest = peaks.indexOf(largest(peaks));
  }

  /**
   * Among many ranks only the fullest stands out.
   * @param {number} at
   */
  colourOf(at) {
    if (this.ranks.length <= COLOURED_RANKS) return `series${at}`;
    return at === this.fullest ? 'series0' : 'other-code';
  }

  legend() {
    if (this.ranks.length === 1) return [];
    if (this.ranks.length <= COLOURED_RANKS)
      return this.ranks.map(({rank}, at) => swatch(this.colourOf(at), `rank ${rank}`));
    return [swatch('series0', `rank ${this.ranks[this.fullest].rank}`), swatch('other-code', 'range of all ranks')];
  }

  /**
   * The most that a rank held in each column of pixels, or NaN where nothing was recorded yet.
   * @type {(view: View, rank: TraceEvents['memory'][0]) => Float64Array}
   */
  columns(view, {times, bytes}) {
    const most = new Float64Array(view.width);
    let at = firstThat(times.length, each => times[each] > view.from);
    for (let column = 0; column < view.width; ++column) {
      most[column] = at > 0 ? bytes[at - 1] : NaN;
      for (const right = view.time(column + 1); at < times.length && times[at] <= right; ++at) {
        if (!(most[column] > bytes[at])) most[column] = bytes[at];
      }
    }
    return most;
  }

  /** @type {(context: CanvasRenderingContext2D, view: View, top: number) => void} */
  draw(context, view, top) {
    /** @param {number} bytes */
    const y = bytes => top + MEMORY_HEIGHT * (1 - bytes / this.peak);
    context.textAlign = 'right';
    for (const bytes of [0, this.peak]) {
      context.fillStyle = colourNamed('rule');
      context.fillRect(0, y(bytes), view.width, 1);
      context.fillStyle = colourNamed('faint');
      context.fillText(byteCount(bytes), -10, y(bytes));
    }
    context.fillText('live memory', -10, y(this.peak / 2));

    const series = this.ranks.map(rank => this.columns(view, rank));
    const many = this.ranks.length > COLOURED_RANKS;
    context.fillStyle = colourNamed(many ? 'other-code' : 'series0');
    context.globalAlpha = many ? 0.35 : 0.12;
    for (let column = 0; column < view.width && (many || series.length === 1); ++column) {
      const held = series.map(most => most[column]).filter(bytes => bytes >= 0);
      const [high, low] = [y(largest(held)), y(many ? smallest(held) : 0)];
      context.fillRect(column, high, 1, low - high);
    }
    context.globalAlpha = 1;

    series.forEach((most, at) => {
      if (many && at !== this.fullest) return;
      context.strokeStyle = colourNamed(this.colourOf(at));
      context.beginPath();
      most.forEach((bytes, column) => context.lineTo(column + 0.5, y(bytes)));  // A canvas passes over NaN.
      context.stroke();
    });
  }

  /** @param {number} time */
  describe(time) {
    const held = this.ranks.map(({rank, times, bytes}) => {
      return {rank, bytes: bytes[firstThat(times.length, at => times[at] > time) - 1] ?? 0};
    });
    const fullest = [...held].sort((a, b) => b.bytes - a.bytes).slice(0, held.length > 1 ? COLOURED_RANKS : 0);
    return [
      `${byteCount(sum(held.map(each => each.bytes)))} live`,
      ...fullest.map(({rank, bytes}) => `rank ${rank}: ${byteCount(bytes)}`),
    ];
  }
}
