// How numbers, times and verdicts are written.

import { el } from "./dom.js";

export const percent = (share) => `${Math.round(100 * share)}%`;
export const figure = (value, digits = 4) => (typeof value === "number" ? String(Number(value.toPrecision(digits))) : value);
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const day = (time) => new Date(time).toLocaleDateString([], { dateStyle: "medium" });
export const level = (value) => value && String(Number(value.toPrecision(3)));
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const place = ({ point, axis }) => [point, axis && `(${axis})`].filter(Boolean).join(" ");
/** As an input of the type datetime-local takes it. */
export const localTime = (date) => new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 19);

export function age(time) {
  const days = Math.floor((Date.now() - new Date(time)) / 86_400_000);
  if (days < 2) return days < 1 ? "today" : "yesterday";
  return `${days < 90 ? counted(days, "day") : counted(Math.round(days / 30.4), "month")} ago`;
}

/** A reading that an earlier release judged has no such list. */
export const notJudged = ({ not_judged }) => (not_judged?.length ? el("p.note", `Not judged: ${not_judged.join(", ")}.`) : null);

export const spaced = (name) => name.replaceAll("_", " ");
export const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

export function condition(name, values) {
  const stated = values.length > 6 ? `${figure(values[0])} to ${figure(values.at(-1))}` : values.map((each) => figure(each)).join(", ");
  return name === "rpm" ? `${stated} rpm` : `${name.replace("condition:", "")} ${stated}`;
}

export const conditionsOf = (entry) => Object.entries(entry.conditions).map(([name, value]) => condition(name, [value]));

/** `model` is undefined once its data set is gone. */
export function tone(verdict, model) {
  if (verdict === "inconclusive") return "warning";
  if (!model?.healthy) return "";
  return verdict === model.healthy ? "good" : "bad";
}

export const badge = (verdict, model) => el(`span.badge.${tone(verdict, model)}`, verdict);
