// One diagnosis: the verdict, its evidence, and the form for what was really found.

import { api, part } from "./api.js";
import { bar, bullets, el, failure, show } from "./dom.js";
import { findingCard } from "./finding.js";
import { faultCards } from "./faults.js";
import { signalCards } from "./spectra.js";
import { conditionsOf, joined, percent, spaced, tone, when } from "./words.js";

export const fetchDiagnosis = (id) => api(`diagnoses/${part(id)}`);

/** Shows the verdict at once, and the rest when the history has given it. */
export function freshDiagnosisView(id, diagnosis, model) {
  const view = el("div.stack", verdictBanner({ model: model.name, diagnosis, conditions: {} }, model));
  fetchDiagnosis(id).then(
    (entry) => show(view, diagnosisParts(entry, model)),
    (error) => view.append(evidenceCard(diagnosis), failure(error)),
  );
  return view;
}

export function diagnosisParts(entry, model) {
  return [
    verdictBanner(entry, model),
    faultCards([...(entry.diagnosis.faults ?? []), ...(entry.inspection?.faults ?? [])]),
    evidenceCard(entry.diagnosis),
    entry.inspection && el("p.note", `The rules, with no model: ${entry.inspection.title}. ${entry.inspection.remarks.join(" ")}`),
    entry.plots && signalCards(entry),
    findingCard(entry, `diagnoses/${part(entry.id)}/finding`, model?.labels ?? []),
  ];
}

function verdictBanner(entry, model) {
  const { verdict, best_guess, probabilities, reasons, source, model_version, simulated, calibrated, possible, action } = entry.diagnosis;
  const shares = Object.entries(probabilities).sort(([, one], [, other]) => other - one);
  return el(`section.banner.verdict.${tone(verdict, model)}`,
    el("div",
      el("h1", verdict),
      el("p", joined(entry.asset, source, conditionsOf(entry))),
      el("p.note", joined(entry.time && when(entry.time), `${entry.model} ${model_version}`, simulated && "trained on simulated data")),
    ),
    best_guess && el("div",
      el("div.shares", shares.map(([name, share]) =>
        [el("span", name), bar(share, name === verdict ? "leading" : ""), el("span", percent(share))])),
      !calibrated && el("p.note", "Not calibrated on unseen assets."),
    ),
    bullets(reasons),
    action && el("p.advice", possible.length > 1 && `Possible: ${possible.join(", ")}. `, el("b", action)),
  );
}

export function evidenceCard({ verdict, best_guess, contributions }) {
  if (!best_guess) return "";
  const largest = Math.max(0.01, ...contributions.map(({ contribution }) => Math.abs(contribution)));
  return el("section.card",
    el("h2", verdict === best_guess ? `Why ${best_guess}` : `Why the best guess is ${best_guess}`),
    el("div.evidence", contributions.map(({ feature, meaning, contribution, explanation }) => [
      el("div", el("p", explanation.replace(feature, () => spaced(feature))), el("p.note", meaning)),
      bar(Math.abs(contribution) / largest, contribution < 0 ? "against" : "for"),
    ])),
  );
}
