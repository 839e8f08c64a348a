// Fields and their errors. There is no <form>, so Enter sends nothing: only a button does.

import { button, el, failure, show } from "./dom.js";

export const LABELS = {
  asset: "Machine", point: "Point", axis: "Axis", time: "Time", rpm: "Speed, rpm", load: "Load",
  sample_rate_hz: "Sampling rate, Hz", unit: "Unit", scale: "Scale", offset: "Offset", channel: "Channel",
  kind: "Kind", phase: "Phase", bearing: "Bearing", orders: "Bearing orders", supply_hz: "Supply, Hz",
  pulses_per_rev: "Pulses per revolution", note: "Note or work order", label: "What was found", sheet: "Sheet",
  area: "Area", power_kw: "Power, kW", mounting: "Mounting", bearings: "Bearings", interval_days: "Measured every, days",
  min_rpm: "Lowest speed, rpm", max_rpm: "Highest speed, rpm", rpm_range: "Range of speeds",
  warning_mm_s: "Warning, mm/s", alarm_mm_s: "Alarm, mm/s", limits_mm_s: "Limits", reset: "First reading after a repair",
};
const NUMBERS = ["rpm", "min_rpm", "max_rpm", "load", "sample_rate_hz", "supply_hz", "power_kw", "interval_days", "warning_mm_s", "alarm_mm_s"];
export const AXES = [["", "not stated"], ["h", "horizontal"], ["v", "vertical"], ["a", "axial"], ["x", "x"], ["y", "y"], ["z", "z"]];
let lists = 0;

/** `options` makes a choice of [value, words], and `suggestions` a list to pick from or to add to. */
export function field(name, value, { label = LABELS[name], options, suggestions, ...more } = {}) {
  const input = options
    ? el("select", { name, ...more }, options.map(([own, words]) => el("option", { value: own }, words)))
    : el("input", { name, autocomplete: "off", maxLength: name === "note" ? 2000 : 200, inputMode: NUMBERS.includes(name) ? "decimal" : "text", ...more });
  if (name === "time") Object.assign(input, { type: "datetime-local", step: 1 });
  if (name === "reset") Object.assign(input, { type: "checkbox", checked: Boolean(value) });
  else input.value = value ?? "";
  const list = suggestions && el("datalist", { id: `list-${++lists}` });
  if (list) {
    input.setAttribute("list", list.id);
    input.onfocus = () => show(list, suggestions().map((each) => el("option", { value: each })));
  }
  return [el(`label.${name}`, el("span", label), input), list];
}

/** A number is sent with a point. A comma before three digits could be a thousand, and is left to be refused. */
export function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  const text = input.value.trim();
  return NUMBERS.includes(input.name) && /^-?\d+,(\d{1,2}|\d{4,})$/.test(text) ? text.replace(",", ".") : text;
}

export const valuesOf = (frame) => Object.fromEntries([...frame.querySelectorAll("[name]")].map((input) => [input.name, valueOf(input)]));
export const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value !== "" && value != null));

export function formData(values, ...files) {
  const body = new FormData();
  for (const [name, value] of Object.entries(filled(values))) body.append(name, value);
  for (const file of files) body.append("file", file);
  return body;
}

export const fieldOf = (problem) => problem.field?.replace(/^column /, "");

/** The refusal in the words of the form, not of the API. */
export function inFormWords(error, labels = LABELS) {
  if (!error.problems) return error;
  const worded = (text) => text
    .replace(/(the field )?`(\w+)`/g, (whole, _, name) => (labels[name] ? `"${labels[name]}"` : whole))
    .replace(/\b[a-z]+(_[a-z]+)+\b/g, (name) => (labels[name] ? `"${labels[name]}"` : name));
  const line = (problem) => {
    const where = [problem.file, problem.row && `row ${problem.row}`, labels[fieldOf(problem)] ?? problem.field].filter(Boolean).join(", ");
    const sentences = [problem.cause, worded(problem.remedy)].filter(Boolean).map((each) => each.replace(/\.?$/, "."));
    return [where && `${where}:`, ...sentences].filter(Boolean).join(" ");
  };
  return Object.assign(new Error(error.problems.map(line).join("\n")), { problems: error.problems });
}

export function markWrong(frame, error) {
  const wrong = (error?.problems ?? []).map(fieldOf);
  for (const input of frame.querySelectorAll("[name]")) {
    input.ariaInvalid = wrong.includes(input.name) || null;
    if (input.ariaInvalid) input.closest("details")?.setAttribute("open", "");
  }
}

/** `work` gets the values as they are when the button is pressed. What it throws is shown below the fields. */
export function form(content, action, work, labels) {
  const problems = el("div.problems");
  const submit = button(action, async () => {
    submit.disabled = true;
    show(problems);
    markWrong(frame);
    try {
      await work(valuesOf(frame));
    } catch (error) {
      markWrong(frame, error);
      show(problems, failure(inFormWords(error, labels)));
    }
    submit.disabled = false;
  }, "primary");
  const frame = el("div.stack", content, problems, el("div.row", submit));
  return frame;
}

/** A form over the page. It closes once its work is done. */
export function ask(title, content, action, work) {
  const fields = form(content, action, async (values) => {
    await work(values);
    dialog.close();
  });
  const dialog = el("dialog", { onclose: () => dialog.remove(), ariaLabel: title }, el("div.stack", el("h1", title), fields));
  fields.lastChild.append(button("Cancel", () => dialog.close()));
  document.body.append(dialog);
  addEventListener("hashchange", () => dialog.close(), { once: true });
  dialog.showModal();
}
