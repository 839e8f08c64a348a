// One machine: what is wrong, its points, their trends, and what people did about it.

import { api, part, query } from "./api.js";
import { back, bullets, button, el, paged, refresh, table } from "./dom.js";
import { answerCards, isRaised, statusBadge, trendMark } from "./faults.js";
import { ask, field, filled } from "./forms.js";
import { trendCard, waterfallCard } from "./trends.js";
import { age, counted, day, figure, joined, level, localTime, place, when } from "./words.js";

export const ACTIONS = { acknowledge: "Acknowledged", repair: "Repaired", accept: "New normal accepted", retire: "Retired" };
const PAGE = 20;

export async function assetView(name) {
  const asset = await api(`fleet/${part(name)}`);
  const { acknowledged, forecast, onset } = asset;
  const pointLine = (each) => [
    el("a", { href: `#reading/${each.reading}` }, place(each) || "The only point"),
    statusBadge(each.status), level(each.velocity_mm_s), each.zone, trendMark(each), day(each.time),
    asset.points.length > 1 && button("Retire", () => retire(asset, each)),
  ];
  return [
    back("#fleet", "Fleet"),
    el("div",
      el("div.row", el("h1", asset.asset), statusBadge(asset.status, asset.headline), asset.overdue && el("span.tag.overdue", "overdue")),
      el("p.note", joined(asset.area, onset && `the trouble began on ${day(onset)}`, `last measured ${age(asset.time)}`, counted(asset.readings, "reading"))),
    ),
    answerCards(asset),
    forecast && el("p.banner", forecast.text),
    acknowledged && el("p.banner", `Acknowledged on ${day(acknowledged.time)}. It returns if it gets worse. ${acknowledged.note}`),
    bullets(asset.remarks),
    actionButtons(asset),
    el("section.card", el("h2", "Points"), table(["Point", "Status", "mm/s", "Zone", "Trend", "Measured", ""], asset.points.map(pointLine))),
    trendCard(asset, ACTIONS),
    waterfallCard(asset),
    asset.actions.length > 0 && el("section.card", el("h2", "What was done"), table(["When", "What", "Note", ""], asset.actions.map(actionLine))),
    el("section.card", el("h2", "Readings"), paged((offset, limit) => readingsPage(asset.asset, offset, limit), PAGE)),
    asset.frequencies.length > 0 && el("details.card", el("summary", "The machine's frequencies"),
      table(["Part", "Frequency", "Order of its shaft", "Hz"], asset.frequencies.map(frequencyRow))),
  ];
}

function actionButtons(asset) {
  const points = [...new Set(asset.points.map(({ point }) => point).filter(Boolean))];
  const where = () => points.length > 1 && field("point", "", { options: [["", "The whole machine"], ...points.map((each) => [each, each])] });
  const action = (kind, title, text, fields, style) => button(title, () =>
    ask(title, [el("p", text), fields(), field("note")], "Save", async (values) => {
      await api("actions", { asset: asset.asset, kind, ...filled(values) });
      refresh();
    }), style);
  return el("div.row",
    isRaised(asset) && !asset.acknowledged &&
      action("acknowledge", "Acknowledge", "The status stays. No more messages are sent, unless it gets worse.", () => [], "primary"),
    action("repair", "Record a repair", "The next reading is judged against the machine's healthy past. Until then, its faults stand.",
      () => [field("time", localTime(new Date()), { label: "Finished at" }), where()]),
    action("accept", "Accept a new normal", "Use this after a change that is meant, such as a new duty. The last readings become the new baseline. What the rules or a model found still stands.", where),
    button("Rename", () => rename(asset)),
    button("Retire", () => retire(asset)),
  );
}

function rename({ asset, points }) {
  const names = [...new Set(points.map(({ point }) => point ?? ""))];
  const what = field("what", "machine", { label: "Rename", options: [["machine", "The machine"], ...names.map((each, at) => [at, each ? `The point ${each}` : "The point without a name"])] });
  const text = "All of its readings move to the new name, and join any that have it already. Change plant.yaml first.";
  ask("Rename", [el("p", text), what, field("name", "", { label: "New name" })], "Save", async (values) => {
    const moved = await api("rename", { asset, point: names[values.what], name: values.name });
    location.replace(`#asset/${part(moved.asset)}`);
    refresh();
  });
}

/** Without a `sensor`, the whole machine. */
function retire({ asset }, sensor) {
  const text = "Use this if it is no longer measured. Its faults no longer count, and its readings are kept. A new reading brings it back.";
  ask(`Retire ${sensor ? place(sensor) || "this point" : asset}?`, [el("p", text), field("note")], "Retire it", async ({ note }) => {
    await api("actions", { asset, kind: "retire", note, ...(sensor && { point: sensor.point ?? "", axis: sensor.axis ?? "" }) });
    if (sensor) refresh();
    else location.replace("#fleet");
  });
}

function actionLine({ id, kind, point, axis, time, note }) {
  const undo = () => ask("Undo this?", el("p", "Every status becomes what it would be without it."), "Undo it", async () => {
    await api(`actions/${part(id)}`, null, "DELETE");
    refresh();
  });
  return [when(time), joined(ACTIONS[kind], place({ point, axis })), note, button("Undo", undo)];
}

async function readingsPage(asset, offset, limit) {
  const { readings, total } = await api(`readings?${query({ asset, offset, limit })}`);
  const line = (each) => [
    el("a", { href: `#reading/${each.id}` }, when(each.time)), place(each), level(each.velocity_mm_s), statusBadge(each.status),
    joined(each.faults.slice(0, 1).map(({ title, priority }) => title.split(", at ")[0] + (priority === "watch" ? " (watch)" : "")), each.finding && `found: ${each.finding.label}`),
  ];
  return { total, content: table(["Time", "Point", "mm/s", "Status", "Fault"], readings.map(line)) };
}

function frequencyRow({ component, name, order, hz, hz_range, is_estimated }) {
  const span = hz_range?.map((end) => figure(end)).join(" to ");
  const hertz = hz && span ? `${figure(hz)} (${span})` : span ?? figure(hz);
  return [component, is_estimated ? `${name} (estimated)` : name, figure(order), hertz];
}
