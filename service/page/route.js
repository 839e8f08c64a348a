// Taking a route: each file gets a row to check, and nothing is stored until the button is pressed.

import { api, part } from "./api.js";
import { addFiles, batch, isPending, knownOf, lacking, matchManifests, pointsOf, preview, storeAll } from "./batch.js";
import { bullets, button, choices, el, failure, link, paged, show } from "./dom.js";
import { dropZone } from "./dropping.js";
import { answer, isRaised, statusBadge } from "./faults.js";
import { AXES, LABELS, field, markWrong, valueOf } from "./forms.js";
import { counted, figure, joined, level, place, when } from "./words.js";

const PAGE = 20;
const needsCare = (row) => row.state === "unusable" || (row.state === "open" && Boolean(row.error || lacking(row).length));
const chosen = { offset: 0, onlyOpen: false };

export function startRoute(files) {
  location.hash = "#route";
  addFiles(files);
}

export async function routeView() {
  batch.machines = (await api("plant")).machines;
  const [summary, list, cards] = [el("div.stack.sticky"), el("div.stack"), new Map()];
  const card = (row) => cards.set(row, rowCard(row, () => show(summary, totals()))).get(row);
  batch.onChange = (row) => {
    show(summary, totals());
    if (row) return cards.get(row)?.replaceWith(card(row));
    cards.clear();
    const rows = batch.rows.filter((each) => !chosen.onlyOpen || needsCare(each));
    show(list,
      missingFiles(),
      batch.rows.length > PAGE && choices(["All files", "Only those that need you"], Number(chosen.onlyOpen), (place) => {
        Object.assign(chosen, { onlyOpen: place === 1, offset: 0 });
        batch.onChange();
      }),
      paged((from, size) => ({ total: rows.length, content: rows.slice(from, from + size).map(card) }), PAGE, chosen.offset, (now) => (chosen.offset = now)),
    );
  };
  batch.onChange();
  return [
    el("h1", "Add a route"),
    dropZone("Drop the route's files here", "Recordings or their folder, with or without a manifest, or a table of overall values. Or tap to choose them.", addFiles),
    summary,
    list,
  ];
}

function totals() {
  const count = (fits) => batch.rows.filter(fits).length;
  const inState = (name) => count(({ state }) => state === name);
  const [ready, open] = [count((row) => row.state === "open" && !lacking(row).length), count(needsCare)];
  const clear = () => {
    batch.rows = batch.rows.filter(({ state }) => state !== "stored" && (state !== "used" || batch.listed.length));
    batch.onChange();
  };
  return batch.rows.length > 0 && el("div.card.row.spread",
    el("p", { role: "status" }, joined(
      inState("reading") && `${inState("reading")} being read`, inState("waiting") && `${inState("waiting")} being stored`,
      inState("stored") && `${inState("stored")} stored`, ready && `${ready} ready`, open && `${open} ${open > 1 ? "need" : "needs"} you`,
      batch.listed.length && `${batch.listed.length} of the manifest without files`,
    )),
    el("div.row",
      inState("stored") > 0 && !batch.isRunning && [button("Clear the stored ones", clear), link("#fleet", "See the fleet")],
      batch.rows.some(isPending) && Object.assign(button(`Store ${counted(ready, "file")}`, storeAll, "primary"), { disabled: !ready || batch.isRunning || inState("reading") > 0 }),
    ),
  );
}

function missingFiles() {
  const names = [...new Set(batch.listed.flatMap(({ parts }) => parts.map(({ file }) => file)))];
  return names.length > 0 && el("details.banner.warning", { open: names.length < 10 },
    el("summary", `The manifest lists ${counted(batch.listed.length, "recording")} whose files are not here`),
    el("p", "Drop them too. If several have one name, drop their folders."),
    el("p.note", names.join(", ")),
  );
}

function rowCard(row, onEdit) {
  const leaveOut = () => {
    batch.rows = batch.rows.filter((each) => each !== row);
    batch.listed = batch.listed.filter(({ manifest }) => manifest !== row);
    batch.onChange();
  };
  const again = async () => {
    await preview(row);
    matchManifests();
    batch.onChange();
  };
  const another = () => {
    batch.rows.splice(batch.rows.indexOf(row) + 1, 0, { ...row, error: null, typed: { ...row.typed, channel: "", axis: "" } });
    batch.onChange();
  };
  const isOpen = row.state === "open";
  const card = el(`section.card.file.${row.state}`, { ariaLabel: row.path },
    el("div.row.spread", el("h2", row.path), el("div.row",
      isOpen && !row.parts && row.channels?.length > 1 && button("Add another channel", another),
      row.state === "unusable" && button("Try again", again),
      ["open", "unusable", "used"].includes(row.state) && button("Leave out", leaveOut),
    )),
    row.state === "reading" && el("p.note", "Reading it…"),
    row.kind === "manifest" && el("p.note", `A manifest of ${counted(row.recordings.length, "recording")}. It fills in their rows.`),
    row.state === "stored" ? outcome(row) : [
      row.kind === "overall" && el("p", `A table of ${counted(row.rows, "overall value")} of ${counted(row.assets, "machine")}.`),
      row.kind === "signal" && fields(row, onEdit),
    ],
    row.error && failure(row.error),
  );
  if (row.error) markWrong(card, row.error);
  return card;
}

function outcome({ answer: stored }) {
  if (stored.readings) {
    const latest = new Map([...stored.readings].sort((one, other) => one.time.localeCompare(other.time)).map((each) => [joined(each.asset, place(each)), each]));
    const raised = [...latest].filter(([, each]) => isRaised(each)).map(([name, each]) => `${name}: ${each.status}, ${answer(each).title}`);
    return [el("p", `Stored ${counted(stored.readings.length, "overall value")}.`), bullets([...raised, ...stored.notes])];
  }
  const { title, label, action } = answer(stored);
  return [
    el("div.row", statusBadge(stored.status), el("strong", title), label && el("span.note", label)),
    stored.faults.length > 0 && el("p", action),
    el("p.note", "Stored as ", el("a", { href: `#reading/${part(stored.id)}` },
      joined(stored.asset, place(stored), when(stored.time), stored.velocity_mm_s && `${level(stored.velocity_mm_s)} mm/s`))),
  ];
}

function fields(row, onEdit) {
  const more = {
    asset: { suggestions: () => Object.keys(batch.machines) },
    point: { suggestions: () => Object.keys(pointsOf(row.typed.asset) ?? {}).filter(Boolean) },
    axis: { options: AXES },
    channel: { options: [["", row.channels.length > 1 ? "choose one" : row.channels[0].name], ...row.channels.filter(() => row.channels.length > 1).map(({ channel, name }) => [channel, name])] },
    kind: { options: [["", "vibration"], ["current", "current"]] },
  };
  const own = (names) => names.filter((name) => !row.parts || !["axis", "channel", "unit", "sample_rate_hz", "kind", "scale"].includes(name))
    .map((name) => field(name, row.typed[name], more[name]));
  const hints = el("p.note");
  const frame = el("fieldset", { disabled: row.state !== "open" },
    el("div.pairs", own(["asset", "point", "axis", "time", "rpm", "channel", "sample_rate_hz", "unit"])),
    el("details", el("summary", "Load, bearing, repair"), el("div.pairs", own(["load", "bearing", "kind", "scale", "reset"]))),
    hints,
  );
  const input = (name) => frame.querySelector(`[name=${name}]`);

  function fillIn(edited) {
    const known = knownOf(row);
    for (const [name, value] of Object.entries(known)) {
      if (input(name) && name !== edited && (row.typed[name] ?? "") === "") input(name).value = figure(value ?? "", 6);
    }
    const lacks = lacking(row);
    markWrong(frame, { problems: lacks.map((name) => ({ field: name })) });
    const has = (name) => row.parts || (row.typed[name] ?? "") !== "" || known[name];
    hints.textContent = [
      lacks.length > 0 && `Fill in: ${lacks.map((name) => LABELS[name]).join("; ")}.`,
      row.parts && `It has ${row.parts.length} channels, as the manifest says.`,
      row.typed.asset && !pointsOf(row.typed.asset) && "This machine is new. Check its spelling.",
      !row.parts && row.channels.length > 1 && `The file has ${row.channels.length} channels. This row stores only the chosen one.`,
      row.hasFileDate && "The time is when the file was saved. Check it.",
      !has("rpm") && !has("rpm_range") && "Without a speed, no cause can be named.",
      !has("unit") && "Without a unit, there is no mm/s and no zone.",
      !row.isListed && batch.rows.some(({ kind }) => kind === "manifest") && "The manifest does not list this file.",
    ].filter(Boolean).join(" ");
  }
  frame.oninput = ({ target }) => {
    row.typed[target.name] = valueOf(target);
    row.error = null;
    if (target.name === "time") row.hasFileDate = false;
    const axis = target.name === "channel" && row.channels.find(({ channel }) => channel === target.value)?.axis;
    if (axis) input("axis").value = row.typed.axis = axis;
    fillIn(target.name);
    onEdit();
  };
  fillIn();
  return frame;
}
