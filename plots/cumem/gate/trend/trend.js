"use strict";

// Times and limits are natural logarithms in thousandths. A series gives each time as a step from
// the one before, and null where there is none.
const machines = JSON.parse(document.getElementById("data").textContent);
const PAGE = 24;
const WIDTH = 400, HEIGHT = 170, LEFT = 56, RIGHT = 394, TOP = 16, BOTTOM = 150;
let chartsWanted = PAGE;

function add(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent instanceof SVGElement;
  const namespace = inSvg ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const node = parent.appendChild(document.createElementNS(namespace, tag));
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return node;
}

function formatTime(logTime) {
  const seconds = Math.exp(logTime / 1000);
  const units = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];
  const [scale, unit] = units.find(([least]) => seconds >= least) ?? units[3];
  return `${Number((seconds / scale).toPrecision(3))} ${unit}`;
}

function upgradesOf(machine) {
  return machine.upgrades.map((text, night) => ({ text, night })).filter(({ text }) => text);
}

function scales(series) {
  const times = series.time.filter((time) => time !== null);
  if (series.limit) times.push(series.baseline - series.limit, series.baseline + series.limit);
  const margin = 10 + (Math.max(...times) - Math.min(...times)) / 12;
  const low = Math.min(...times) - margin, high = Math.max(...times) + margin;
  const step = (RIGHT - LEFT) / series.time.length;
  return {
    low, high, step,
    x: (night) => LEFT + (night + 0.5) * step,
    y: (time) => BOTTOM - (BOTTOM - TOP) * Math.min(1, Math.max(0, (time - low) / (high - low))),
  };
}

function drawBand(svg, { baseline, limit, since }, { x, y, step }) {
  if (!limit) return;
  const left = x(since) - step / 2, top = y(baseline + limit);
  add(svg, "rect", { class: "band", x: left, y: top, width: RIGHT - left, height: y(baseline - limit) - top });
  add(svg, "path", { class: "baseline", d: `M${left} ${y(baseline)}H${RIGHT}` });
}

function drawAxes(svg, machine, { low, high, y }) {
  for (const share of [0.1, 0.5, 0.9]) {
    const time = low + share * (high - low);
    add(svg, "path", { class: "grid", d: `M${LEFT} ${y(time)}H${RIGHT}` });
    add(svg, "text", { x: LEFT - 5, y: y(time) + 4, "text-anchor": "end" }, formatTime(time));
  }
  add(svg, "text", { x: LEFT, y: HEIGHT - 5 }, machine.nights[0].slice(0, 16));
  add(svg, "text", { x: RIGHT, y: HEIGHT - 5, "text-anchor": "end" }, machine.nights.at(-1).slice(0, 16));
}

function drawMarkers(svg, machine, series, { x, step }) {
  const marker = (kind, night, text) =>
    add(add(svg, "path", { class: kind, d: `M${x(night) - step / 2} ${TOP}V${BOTTOM}` }), "title", {}, text);
  upgradesOf(machine).forEach(({ text, night }, index) => {
    marker("upgrade", night, text);
    add(svg, "text", { x: x(night) - step / 2, y: TOP - 4, "text-anchor": "middle" }, index + 1);
  });
  for (const { night, reason, cases } of machine.accepted) {
    if (cases.includes(series.name)) marker("accepted", night + 1, `Accepted: ${reason}`);
  }
}

function drawTimes(svg, machine, series, { x, y }) {
  const points = series.time.map((time, night) => ({ time, night })).filter(({ time }) => time !== null);
  add(svg, "polyline", { class: "trace", points: points.map((p) => `${x(p.night)},${y(p.time)}`).join(" ") });
  for (const { time, night } of points) {
    const mark = night >= series.onset
      ? add(svg, "path", { class: "alarm", d: `M${x(night) - 3} ${y(time) - 3}l6 6m0 -6l-6 6` })
      : add(svg, "circle", { class: "point", cx: x(night), cy: y(time), r: 1.8 });
    add(mark, "title", {}, `${machine.nights[night]}: ${formatTime(time)}`);
  }
}

function drawChart(parent, machine, stored) {
  let time = 0;
  const series = { ...stored, time: stored.steps.map((step) => (step === null ? null : (time += step))) };
  const figure = add(parent, "figure");
  const caption = add(figure, "figcaption");
  add(caption, "span", {}, series.name);
  add(caption, "span", { class: ["slower", "lost"].includes(series.verdict) ? "bad" : "faint" }, series.summary);
  const svg = add(figure, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": series.name });
  const scale = scales(series);
  drawBand(svg, series, scale);
  drawAxes(svg, machine, scale);
  drawMarkers(svg, machine, series, scale);
  drawTimes(svg, machine, series, scale);
}

function render() {
  const sections = [...document.querySelectorAll(".machine")];
  const chosen = Math.max(0, sections.findIndex((section) => `#${section.id}` === location.hash));
  sections.forEach((section, index) => (section.hidden = index !== chosen));
  const machine = machines[chosen];

  const upgrades = document.getElementById("upgrades");
  upgrades.replaceChildren();
  for (const { text, night } of upgradesOf(machine)) add(upgrades, "li", {}, `${machine.nights[night]}: ${text}`);

  const words = document.getElementById("filter").value.toLowerCase().split(/\s+/);
  const matches = machine.cases.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  const charts = document.getElementById("charts");
  charts.replaceChildren();
  for (const series of matches.slice(0, chartsWanted)) drawChart(charts, machine, series);
  document.getElementById("more").hidden = matches.length <= chartsWanted;
}

window.addEventListener("hashchange", render);
document.getElementById("filter").addEventListener("input", render);
document.getElementById("more").addEventListener("click", () => {
  chartsWanted += PAGE;
  render();
});
render();
