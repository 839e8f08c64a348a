// A recording's spectra and waveform, with the machine's frequencies and a harmonic cursor.

import { api, query } from "./api.js";
import { COLOURS, INK, chart, flag, upright } from "./charts.js";
import { button, el } from "./dom.js";
import { field } from "./forms.js";
import { figure, spaced } from "./words.js";

const CURSOR = "#d55e00";
const MOST_HARMONICS = 40;
const MARKED_HARMONICS = [1, 2, 3];
const OF_A_FAULT = { outer: "BPFO", inner: "BPFI", ball: "2 x BSF", cage: "FTF" };

/** With the `readingId` of a kept signal, zooming into the waveform fetches its detail. */
export function signalCards({ plots: { waveforms, spectra, envelope }, inspection, frequencies = [], point }, readingId) {
  const shaftHz = (inspection?.found_rpm ?? inspection?.stated_rpm ?? 0) / 60;
  const marks = marksOf(inspection, frequencies, point).map((mark) => ({ ...mark, hz: mark.order * shaftHz })).filter(({ hz }) => hz);
  const suffix = (channel) => (waveforms.length > 1 ? `, ${spaced(channel)}` : "");
  const card = ({ channel, unit, step_hz, rms }, at) => {
    const isWhole = spectra[at - 1]?.channel === channel;
    const title = isWhole ? "Whole spectrum" : unit === "mm/s" ? "Velocity spectrum" : "Spectrum";
    const content = spectrum(title + suffix(channel), rms.map((_, line) => line * step_hz), rms, `${unit ?? ""} RMS`, shaftHz,
      marks.map((mark) => ({ ...mark, isOn: !isWhole && (!mark.isBearing || mark.isNamed) && mark.isNear })));
    return isWhole ? el("details.card", el("summary", title + suffix(channel)), content.slice(1)) : el("section.card", content);
  };
  const cards = spectra.map(card);
  return [
    cards.filter((each) => each.tagName === "SECTION"),
    envelope && el("section.card", spectrum("Envelope spectrum", envelope.orders.map((order) => order * shaftHz), envelope.height_db.map((db) => Math.max(db, 0)),
      "dB over the floor", shaftHz, marks.map((mark) => ({ ...mark, isOn: mark.isBearing && mark.isNear })))),
    waveforms.map((each) => el("section.card", el("h2", `Waveform${suffix(each.channel)}`), waveform(each, readingId))),
    cards.filter((each) => each.tagName === "DETAILS"),
  ];
}

/** This point's own lines `isNear`. Those of a fault that was found are marked where they were seen. */
function marksOf(inspection, frequencies, point) {
  const named = new Set(inspection?.faults.map(({ name }) => name));
  const own = Object.entries(inspection?.evidence ?? {}).map(([fault, { order, expected_order }]) =>
    ({ name: OF_A_FAULT[fault], order: named.has(fault) ? order : expected_order, isBearing: true, isNear: true, isNamed: named.has(fault), expected_order }));
  const others = frequencies.map(({ name, component, order, is_estimated }) => {
    const isBearing = component.startsWith("bearing");
    const [words, times] = name === "BSF" ? [OF_A_FAULT.ball, 2] : [name, 1];
    return { name: `${words}, ${component.replace(` at ${point}`, "")}`, order: times * order, isBearing, isNear: !isBearing && order > 0.1, isEstimated: is_estimated };
  });
  const all = [{ name: "1x", order: 1, isNear: true, isNamed: true }, ...own, ...others];
  const orderOf = (mark) => mark.expected_order ?? mark.order;
  const isSame = (one, other) => Math.abs(orderOf(one) / orderOf(other) - 1) < 1e-3;
  const isEstimated = (mark) => mark.isBearing && others.some((each) => each.isEstimated && isSame(each, mark));
  return all.filter((mark, at) => all.findIndex((each) => isSame(each, mark)) === at)
    .map((mark) => (isEstimated(mark) ? { ...mark, name: `${mark.name} (estimated)` } : mark));
}

function spectrum(title, hertz, values, unit, shaftHz, marks) {
  const top = hertz.at(-1);
  const frame = chart(title, 280, { x: { title: "Hz" }, y: { title: unit, rangemode: "tozero" } }, { click: ({ points: [{ pointIndex }] }) => setCursor(peakNear(pointIndex)) });
  const [cursorField] = field("cursor", "", { label: "Harmonic cursor, Hz", type: "number", min: 0, step: "any", oninput: () => draw() });
  const [input, readout] = [cursorField.querySelector("input"), el("p.note", { ariaLive: "polite" })];
  const traces = [{ x: hertz, y: values, mode: "lines", line: { color: INK, width: 1 }, hovertemplate: "%{y:.3~g}<extra></extra>" }];
  const shown = marks.filter(({ hz }) => hz < top).map((mark, at) => ({ ...mark, color: COLOURS[at % COLOURS.length] }));

  /** A finger is wider than a line, so the tallest within a hundredth of the view is meant. */
  function peakNear(index) {
    const [from, to] = frame.layout.xaxis.range;
    const near = hertz.map((_, at) => at).filter((at) => Math.abs(hertz[at] - hertz[index]) <= (to - from) / 100);
    return hertz[near.reduce((best, at) => (values[at] > values[best] ? at : best), index)];
  }
  function setCursor(hz) {
    input.value = hz.toFixed(2);
    draw();
  }
  function draw() {
    const cursor = Math.max(0, Number(input.value));
    const harmonics = cursor ? Array.from({ length: Math.min(Math.floor(top / cursor), MOST_HARMONICS) }, (_, at) => (at + 1) * cursor) : [];
    const on = shown.filter(({ isOn }) => isOn);
    const lines = on.flatMap(({ hz, color, isNamed }) => (isNamed ? MARKED_HARMONICS : [1]).filter((times) => times * hz < top)
      .map((times) => ({ ...upright(times * hz, color, { width: isNamed ? 5 : 2 }), opacity: 0.35 })));
    const flags = [...on].sort((one, other) => one.hz - other.hz).map(({ hz, name, color }, at) => flag(hz, name, color, at % 4));
    frame.draw(traces, { shapes: [...lines, ...harmonics.map((hz) => upright(hz, CURSOR, { dash: "dot" }))], annotations: flags });
    readout.textContent = cursor
      ? `${figure(cursor)} Hz${shaftHz ? ` is ${(cursor / shaftHz).toFixed(2)} times the shaft's speed` : ""}. The dotted lines are its harmonics.`
      : "Tap a peak to see its harmonics.";
  }
  const chips = shown.map((mark) => {
    const chip = button(`${mark.name} ${figure(mark.hz)} Hz`, () => {
      chip.ariaPressed = mark.isOn = !mark.isOn;
      draw();
    }, "chip");
    chip.style.setProperty("--mark", mark.color);
    return Object.assign(chip, { ariaPressed: Boolean(mark.isOn) });
  });
  draw();
  return [el("h2", title), frame, el("div.row.choices", chips), el("div.row", cursorField, readout)];
}

function waveform(whole, readingId) {
  const traces = ({ lowest, highest, duration_s, start_s = 0 }) => [{
    x: lowest.flatMap((_, at) => Array(2).fill(start_s + (at * duration_s) / lowest.length)), y: lowest.flatMap((low, at) => [low, highest[at]]),
    mode: "lines", line: { color: COLOURS[0], width: 1 }, hovertemplate: "%{y:.3~g}<extra></extra>",
  }];
  // Two blank points keep the whole length within reach of the zoom.
  const ends = { x: [0, whole.duration_s], y: [whole.lowest[0], whole.lowest[0]], mode: "markers", opacity: 0, hoverinfo: "skip" };
  let turn = 0;
  async function detail(change) {
    if (!readingId || !Object.keys(change).some((key) => key.startsWith("xaxis"))) return;
    const [own, [from, to]] = [++turn, frame.layout.xaxis.range];
    const asked = to > 0 && api(`readings/${readingId}/waveform?${query({ start_s: Math.max(from, 0), end_s: to })}`).catch(() => null);
    const stretch = (await asked)?.waveforms?.find(({ channel }) => channel === whole.channel);
    if (own === turn) frame.draw([...traces(stretch ?? whole), ends]);
  }
  const frame = chart("Waveform", 200, { x: { title: "seconds" }, y: { title: whole.unit } }, { relayout: detail });
  frame.draw([...traces(whole), ends]);
  return frame;
}
