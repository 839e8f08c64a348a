// One reading: its answer, its signal, and the ways to correct it.

import { api, part } from "./api.js";
import { evidenceCard } from "./diagnosis.js";
import { back, bullets, button, el, refresh } from "./dom.js";
import { answerCards, statusBadge } from "./faults.js";
import { findingCard } from "./finding.js";
import { AXES, ask, field } from "./forms.js";
import { signalCards } from "./spectra.js";
import { figure, joined, level, notJudged, place, when } from "./words.js";

const NUMBERS = ["rpm", "load", "sample_rate_hz"];

export async function readingView(id) {
  const reading = await api(`readings/${part(id)}`);
  const home = reading.asset ? `#asset/${part(reading.asset)}` : "#diagnoses";
  const remove = () => ask("Remove this reading?", el("p", "Its signal and its finding go too, for good. Later readings are judged again without it."), "Remove it", async () => {
    await api(`readings/${reading.id}`, null, "DELETE");
    const { total } = await api(`readings?limit=1&asset=${part(reading.asset ?? "")}`);
    location.replace(total ? home : "#fleet");
  });
  const { velocity_mm_s, acceleration_g, zone, rpm, load } = reading;
  return [
    back(home, reading.asset ?? "Diagnoses"),
    el("div",
      el("div.row", el("h1", joined(reading.asset, place(reading), when(reading.time))), reading.status && statusBadge(reading.status)),
      el("p.note", joined(velocity_mm_s && `${level(velocity_mm_s)} mm/s, zone ${zone}`, acceleration_g && `${level(acceleration_g)} g`,
        rpm !== null && `${figure(rpm)} rpm`, load !== null && `load ${load}`, reading.reset && "first after a repair", reading.source)),
    ),
    answerCards(reading),
    reading.forecast && el("p.banner", reading.forecast.text),
    notJudged(reading),
    bullets(reading.remarks),
    el("div.row", button("Correct this reading", () => correct(reading)), button("Remove this reading", remove)),
    reading.plots && signalCards(reading, reading.has_signal && reading.id),
    reading.diagnoses.slice(0, 1).map(({ diagnosis }) => evidenceCard(diagnosis)),
    findingCard(reading, `readings/${reading.id}/finding`, reading.labels),
  ];
}

async function correct(reading) {
  const { machines } = await api("plant");
  const { asset, point, axis, time, rpm, load, reset, stated } = reading;
  const ofSignal = reading.kind === "recording" && { sample_rate_hz: stated.sample_rate_hz, unit: stated.unit, bearing: stated.bearing };
  const before = { asset, point, ...(!axis?.includes(",") && { axis }), time: time.slice(0, 19), rpm: figure(rpm, 6), load, ...ofSignal, reset };
  const more = {
    asset: { suggestions: () => Object.keys(machines) },
    point: { suggestions: () => Object.keys(machines[fields.querySelector("[name=asset]").value] ?? {}) },
    axis: { options: AXES },
  };
  const fields = el("div.pairs", Object.entries(before).map(([name, value]) => field(name, value, more[name])));
  const shown = Object.fromEntries([...fields.querySelectorAll("[name]")].map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]));
  ask("Correct this reading", [el("p.note", "It is judged again, and so are the readings after it."), fields], "Save", async (values) => {
    const changed = Object.entries(values).filter(([name, value]) => value !== shown[name]);
    const refuse = (name, cause, remedy) => Object.assign(new Error(), { problems: [{ field: name, cause, remedy }] });
    for (const [name, value] of changed) {
      if (value === "") throw refuse(name, "It cannot be emptied", "Give the right value");
      if (NUMBERS.includes(name) && !Number.isFinite(Number(value))) throw refuse(name, `"${value}" is not a number`, "Write it like 1480.5");
    }
    if (!changed.length) return;
    const saved = await api(`readings/${reading.id}`, Object.fromEntries(changed.map(([name, value]) => [name, NUMBERS.includes(name) ? Number(value) : value])), "PATCH");
    if (saved.id === reading.id) refresh();
    else location.replace(`#reading/${saved.id}`);
  });
}
