// One file, put to a champion or to the rules alone. Several files are a route.

import { api, champions, part } from "./api.js";
import { freshDiagnosisView } from "./diagnosis.js";
import { bullets, choices, el, empty, link, paged, show } from "./dom.js";
import { dropZone } from "./dropping.js";
import { faultCards } from "./faults.js";
import { AXES, LABELS, field, form, formData, valuesOf } from "./forms.js";
import { startRoute } from "./route.js";
import { signalCards } from "./spectra.js";
import { condition, figure, joined, level, notJudged } from "./words.js";

const RULES = "";
const METHOD = "faultlens.method";
const PAGE = 30;
const NEEDS = { rpm: "speed", bearing: "bearing", supply_hz: "supply frequency" };
const COLUMNS = { asset: "Column of machines", recording: "Column of recordings", condition: "Column of conditions", sheet: LABELS.sheet };

export async function diagnoseView() {
  const models = await champions().catch(() => new Map());  // the rules need none
  const { machines } = await api("plant").catch(() => ({ machines: {} }));
  const [note, details, fileName, labels] = [el("p.note"), el("div.stack"), el("p"), {}];
  const outcome = el("div.stack", { ariaLive: "polite" }, empty("What is wrong with this machine?",
    "Choose one recording: CSV, WAV, MAT, TDMS, UFF, LabVIEW text, NumPy, Parquet or xlsx. For several files, add a route."));
  const usable = [...models.values()].filter(({ error }) => !error).map(({ name }) => name);
  const remembered = localStorage.getItem(METHOD);
  const options = [...[...models.values()].map(({ name, error }) => [name, error ? `${name} (damaged)` : name]), [RULES, "The rules, with no model"]];
  const [method] = field("method", [...usable, RULES].includes(remembered) ? remembered : (usable[0] ?? RULES), { label: "Judge with", options, onchange: describe });
  const chosen = () => models.get(method.querySelector("select").value);
  const [ofSignals, ofTables] = [signalFields(machines), Object.entries(COLUMNS).map(([name, label]) => field(name, "", { label }))];
  let file;

  function describe() {
    const model = chosen();
    const takesTables = model && !model.signal;
    localStorage.setItem(METHOD, model?.name ?? RULES);
    note.textContent = model ? (model.error ?? about(model)) : "Checks the bearings, the shaft and the level. It needs the speed, and stores nothing.";
    Object.assign(labels, LABELS, takesTables && COLUMNS);
    show(details, takesTables ? ofTables : ofSignals);
  }
  function take(files) {
    if (files.length > 1) return startRoute(files);
    file = files[0]?.file;
    fileName.textContent = file?.name ?? "";
  }
  async function send() {
    if (!file) throw new Error("Choose a file first.");
    const [model, body] = [chosen(), formData(valuesOf(details), file)];
    show(outcome);
    show(outcome, model ? diagnoses(await api(`models/${part(model.name)}/upload`, body), model) : inspection(await api("inspect/upload?plots=true", body)));
    // On a narrow screen the outcome lies below the form.
    if (outcome.offsetTop > details.offsetTop) outcome.scrollIntoView({ behavior: "smooth" });
  }
  describe();
  const fields = form([method, note, dropZone("Drop a recording here", "or tap to choose one", take), fileName, details], "Diagnose", send, labels);
  if (models.size) fields.lastChild.append(link("#diagnoses", "Earlier ones"));
  return el("div.beside", el("section.card", fields), outcome);
}

function signalFields(machines) {
  const [asset, assets] = field("asset", "", { suggestions: () => Object.keys(machines) });
  const points = () => Object.keys(machines[asset.querySelector("input").value] ?? {});
  return [
    el("div.pairs", asset, assets, field("point", "", { suggestions: points }), ["rpm", "sample_rate_hz", "bearing", "unit"].map((name) => field(name))),
    el("details", el("summary", "Channels and other bearings"),
      field("orders", "", { placeholder: "BPFO,BPFI,BSF,FTF" }),
      el("div.pairs", field("axis", "", { options: AXES }), ["load", "channel", "kind", "phase", "scale", "offset", "supply_hz", "pulses_per_rev"].map((name) => field(name))),
      el("p.note", "For several channels, list a value for each, with commas. Leave out what the file or the plant states."),
    ),
  ];
}

function about(model) {
  const trained = Object.entries(model.conditions).map(([name, values]) => condition(name, values));
  const needs = model.signal?.needs.map((need) => NEEDS[need]).join(" and ");
  return joined(
    `Balanced accuracy ${model.summary}`,
    trained.length > 0 && `trained at ${trained.join("; ")}`,
    model.signal ? needs && `needs the ${needs}` : `reads a table with ${model.features.join(", ")}`,
  );
}

function diagnoses({ diagnoses: all, ids }, model) {
  const detail = el("div");
  const open = (at) => show(detail, freshDiagnosisView(ids[at], all[at], model));
  const load = (from, size) => {
    open(from);
    return { total: all.length, content: all.length > 1 && choices(all.slice(from, from + size).map((each) => `${each.source}: ${each.verdict}`), 0, (at) => open(from + at)) };
  };
  return [paged(load, PAGE), detail];
}

function inspection(answer) {
  const { source, asset, title, verdict, faults, remarks, found_rpm, stated_rpm, velocity_mm_s, zone } = answer.inspection;
  const speed = found_rpm ? `${figure(found_rpm)} rpm found${stated_rpm ? `, ${figure(stated_rpm)} stated` : ""}` : stated_rpm !== null && `${figure(stated_rpm)} rpm`;
  return [
    faults.length ? faultCards(faults) : el(`section.banner.fault.${verdict === "inconclusive" ? "warning" : "good"}`, el("h2", title)),
    el("p.note", joined(asset, source, speed, velocity_mm_s && `${level(velocity_mm_s)} mm/s, zone ${zone}`)),
    notJudged(answer.inspection),
    bullets(remarks),
    signalCards({ ...answer, point: answer.inspection.point }),
  ];
}
