// Builds the page's elements. Text from the input only ever becomes text nodes, never markup.

/** @typedef {Node|string} Content */
/** @typedef {Record<string, string|number>} Attributes */
/** @typedef {[number, number, number]} Rgb */

/** @type {<T extends Element>(element: T, attributes: Attributes, children: Content[]) => T} */
const filled = (element, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function html(tag, attributes = {}, ...children) { return filled(document.createElement(tag), attributes, children); }

/** @type {(tag: string, attributes: Attributes, ...children: Content[]) => SVGElement} */
const svg = (tag, attributes, ...children) =>
    filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} text */
const note = text => html('span', {class: 'faint small'}, text);

/** @type {(id: string, title: string, beside: Content[], ...children: Content[]) => HTMLElement} */
const section = (id, title, beside, ...children) =>
    html('section', {id}, html('div', {class: 'row'}, html('h2', {}, title), ...beside), ...children);

/** @type {(program: string, brief: string, parameters: {name: string, value: string, tunable?: boolean}[]) => Node} */
const pageHeader = (program, brief, parameters) => {
  const chips =
      parameters.map(each => html('code', each.tunable ? {class: 'tunable'} : {}, `${each.name}=${each.value}`));
  return html(
      'header', {}, html('div', {class: 'row'}, html('h1', {}, program), html('span', {class: 'faint'}, brief)),
      html('div', {class: 'row parameters'}, ...chips));
};

/** @type {(colour: string, text: string) => HTMLElement} */
const swatch = (colour, text) =>
    html('span', {}, html('i', {class: 'swatch', style: `background: var(--${colour})`}), text);

/**
 * Large numbers side by side.
 * @param {[Content, string][]} items Each with its caption.
 */
function figures(items) {
  const figure = /** @param {[Content, string]} item */ ([caption, value]) =>
      html('div', {}, html('b', {}, value), html('span', {class: 'faint small'}, caption));
  return html('div', {class: 'row figures'}, ...items.map(figure));
}

/**
 * @param {string[]} headings Those that begin with `>` are over numbers.
 * @param {Content[][]} rows
 */
function table(headings, rows) {
  const alignment = headings.map(heading => ({class: heading.startsWith('>') ? 'number' : ''}));
  const cells = headings.map((heading, column) => html('th', alignment[column], heading.replace(/^>/, '')));
  const element = html('table', {}, html('tr', {}, ...cells));
  for (const row of rows)
    element.append(html('tr', {}, ...row.map((cell, column) => html('td', alignment[column], cell))));
  return element;
}

/** @type {(label: string, options: string[], chosen: string, onChange: (option: string) => void) => HTMLElement} */
const choice = (label, options, chosen, onChange) => {
  const select = html('select', {}, ...options.map(option => html('option', {}, option)));
  select.selectedIndex = options.indexOf(chosen);
  select.addEventListener('change', () => onChange(options[select.selectedIndex]));
  return html('label', {}, `${label} `, select);
};

/** @type {(event: MouseEvent, lines: string[]) => void} With no lines, it hides the tooltip. */
const showTooltip = (event, lines) => {
  const tooltip = byId('tooltip');
  tooltip.replaceChildren(...lines.filter(line => line).map(line => html('div', {}, line)));
  tooltip.hidden = lines.length === 0;
  /** @type {(pointer: number, size: number, room: number) => string} */
  const beside = (pointer, size, room) =>
      `${Math.max(0, pointer + size + 32 < room ? pointer + 14 : pointer - size - 10)}px`;
  tooltip.style.left = beside(event.clientX, tooltip.offsetWidth, innerWidth);
  tooltip.style.top = beside(event.clientY, tooltip.offsetHeight, innerHeight);
};

/** @type {<T extends HTMLElement|SVGElement>(element: T, lines: (event: MouseEvent) => string[]) => T} */
const withTooltip = (element, lines) => {
  element.onpointermove = event => showTooltip(event, lines(event));
  element.onpointerleave = event => showTooltip(event, []);
  return element;
};

/** @param {string} name Of a colour in the style sheet. */
const colourNamed = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {string} name */
const rgbNamed = name => /** @type {Rgb} */ ([1, 3, 5].map(at => parseInt(colourNamed(name).slice(at, at + 2), 16)));

/** @type {(background: Rgb) => string} */
const inkOn = ([red, green, blue]) => 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? '#1a2230' : '#ffffff';

/** @param {number} level From 0, which is close to the paper, to 1. */
function heatColour(level) {
  const high = rgbNamed('heat-high');
  const rgb = /** @type {Rgb} */ (rgbNamed('heat-low').map((low, at) => Math.round(low + level * (high[at] - low))));
  return {fill: `rgb(${rgb})`, ink: inkOn(rgb)};
}

/**
 * Draws now, and again when the colours change from light to dark.
 * @param {() => void} draw
 */
function drawInEachScheme(draw) {
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  draw();
}
