// The files of a route on their way into the history. They stay while another view is open.

import { api, query } from "./api.js";
import { formData, inFormWords } from "./forms.js";
import { localTime } from "./words.js";

// These may differ between the channels of one recording.
const OF_A_CHANNEL = ["channel", "kind", "phase", "axis", "scale", "offset", "unit", "pulses_per_rev"];
const FROM_FILE_OR_PLANT = ["rpm", "rpm_range", "sample_rate_hz", "unit"];

/**
 * A row's `state` is reading, open, waiting, stored, unusable, or used for a manifest.
 * `typed` is what a person or the manifest gave, and `parts` are the files and channels of a manifest's recording.
 */
export const batch = { rows: [], listed: [], machines: {}, isRunning: false, onChange: () => {} };

const key = (name) => (name ?? "").trim().replace(/\s+/g, " ").toLowerCase();
const lookUp = (names, name) => Object.entries(names ?? {}).find(([each]) => key(each) === key(name))?.[1];
export const pointsOf = (asset) => lookUp(batch.machines, asset);
export const isPending = ({ state }) => ["reading", "open", "waiting"].includes(state);

/** What the file and plant.yaml state. It is shown but not sent, so that the reading follows later changes of the plant. */
export function knownOf({ typed, channels }) {
  const points = pointsOf(typed.asset);
  const ofPlant = lookUp(points, typed.point) ?? (!typed.point && Object.keys(points ?? {}).length === 1 ? Object.values(points)[0] : {});
  const ofFile = channels?.length === 1 ? channels[0] : channels?.find(({ channel }) => channel === typed.channel);
  return Object.fromEntries(FROM_FILE_OR_PLANT.map((name) => [name, ofFile?.[name] ?? ofPlant[name]]));
}

/** The fields without which the row cannot be stored. */
export function lacking(row) {
  if (row.kind !== "signal") return [];
  const values = { ...knownOf(row), ...Object.fromEntries(Object.entries(row.typed).filter(([, value]) => value !== "")) };
  const needs = { asset: true, point: Object.keys(pointsOf(values.asset) ?? {}).filter(Boolean).length > 1, time: true, channel: !row.parts && row.channels.length > 1, sample_rate_hz: !row.parts };
  return Object.keys(needs).filter((name) => needs[name] && !values[name]);
}

export async function addFiles(dropped) {
  const rows = dropped.map(({ file, path }) => ({ file, path, state: "reading", typed: {} }));
  batch.rows.push(...rows);
  batch.onChange();
  for (const row of rows) {
    if (batch.rows.includes(row)) await preview(row);
    batch.onChange(row);
  }
  matchManifests();
  for (const row of rows) splitAxes(row);
  batch.onChange();
}

export async function preview(row) {
  try {
    const found = await api(`preview/upload?${query({ path: row.path.slice(-500) })}`, formData({}, row.file));
    Object.assign(row, found, { state: found.kind === "manifest" ? "used" : "open", error: null });
    if (found.kind === "manifest") batch.listed.push(...found.recordings.map((parts) => ({ parts, manifest: row })));
    if (found.kind !== "signal") return;
    const only = found.channels.length === 1 ? found.channels[0] : {};
    row.hasFileDate = !found.suggested.time;
    row.typed = { ...found.suggested, axis: found.suggested.axis ?? only.axis, time: found.suggested.time ?? localTime(new Date(row.file.lastModified)) };
  } catch (error) {
    Object.assign(row, { state: "unusable", error: inFormWords(error) });
  }
}

/** A file of several axes gets a row for each, so that none is left out. */
function splitAxes(row) {
  const axes = (row.channels ?? []).filter(({ axis }) => axis);
  if (!batch.rows.includes(row) || row.state !== "open" || row.typed.channel || axes.length < 2 || new Set(axes.map(({ axis }) => axis)).size < axes.length) return;
  batch.rows.splice(batch.rows.indexOf(row), 1, ...axes.map(({ channel, axis }) => ({ ...row, typed: { ...row.typed, channel, axis } })));
}

/** A manifest's recording takes the place of its files' own rows, once all of them are there. */
export function matchManifests() {
  const plain = (path) => `/${path.normalize().replaceAll("\\", "/").replace(/^\.\//, "")}`;
  const lastPart = (path) => plain(path).split("/").at(-1);
  const fit = (one, other) => plain(one).endsWith(plain(other)) || plain(other).endsWith(plain(one));
  const free = new Map();
  for (const row of batch.rows.filter(({ kind, state, parts, isListed }) => kind === "signal" && state === "open" && !parts && !isListed)) {
    free.set(lastPart(row.path), [...(free.get(lastPart(row.path)) ?? []), row]);
  }
  const wanted = [...new Set(batch.listed.flatMap(({ parts }) => parts.map(({ file }) => file)))];
  // Files of one name in several folders can be told apart only if the folders were dropped.
  const rowOf = ({ file }) => {
    const fitting = [...new Map((free.get(lastPart(file)) ?? []).filter(({ path }) => fit(path, file)).map((row) => [row.file, row])).values()];
    const isClear = fitting.length === 1 && !wanted.some((other) => other !== file && other.endsWith(lastPart(file)) && fit(fitting[0].path, other));
    return isClear ? fitting[0] : null;
  };
  const used = new Set();
  batch.listed = batch.listed.filter(({ parts }) => {
    const rows = parts.map(rowOf);
    if (rows.includes(null)) return true;
    const { file: _, label: __, ...stated } = parts[0];
    const typed = { ...stated, asset: stated.asset ?? rows[0].typed.asset, point: stated.point ?? rows[0].typed.point, time: stated.time?.slice(0, 19) ?? rows[0].typed.time };
    const several = parts.length > 1 && parts.map((part, at) => ({ ...part, file: rows[at].file }));
    // The manifest may name a channel in any way that the file allows.
    const channels = stated.channel && !rows[0].channels.some(({ channel }) => channel === stated.channel) ? [...rows[0].channels, { channel: stated.channel, name: stated.channel }] : rows[0].channels;
    batch.rows.push({ ...rows[0], path: [...new Set(rows.map(({ path }) => path))].join(" + "), channels, typed, parts: several, hasFileDate: !stated.time && rows[0].hasFileDate, isListed: true });
    for (const row of rows) used.add(row.file);
    return false;
  });
  batch.rows = batch.rows.filter((row) => row.isListed || row.state !== "open" || !used.has(row.file));
}

/** Every request is made up before the first is sent, so nothing that is typed meanwhile can change one. */
export async function storeAll() {
  const ready = batch.rows.filter((row) => row.state === "open" && !lacking(row).length);
  const requests = ready.sort((one, other) => (one.typed.time ?? "").localeCompare(other.typed.time ?? "")).map((row) => [row, requestOf(row)]);
  for (const row of ready) Object.assign(row, { state: "waiting", error: null });
  batch.isRunning = true;
  batch.onChange();
  for (const [row, body] of requests) {
    try {
      Object.assign(row, { answer: await api("readings", body), state: "stored" });
    } catch (error) {
      Object.assign(row, { state: "open", error: inFormWords(error) });
    }
    batch.onChange(row);
  }
  batch.isRunning = false;
  batch.onChange();
}

function requestOf({ kind, file, typed, parts }) {
  if (kind !== "signal") return formData({}, file);
  if (!parts) return formData(typed, file);
  const lists = [...OF_A_CHANNEL, "sample_rate_hz"].map((name) => [name, parts.map((part) => part[name] ?? "").join(",")]);
  const files = parts.map((part) => part.file);
  return formData({ ...typed, ...Object.fromEntries(lists) }, ...(new Set(files).size > 1 ? files : files.slice(0, 1)));
}

addEventListener("beforeunload", (event) => batch.rows.some(isPending) && event.preventDefault());
