// Describing machines: one by hand, or many from a spreadsheet. Both go into plant.yaml.

import { api } from "./api.js";
import { back, bullets, button, el, failure, link, show } from "./dom.js";
import { dropZone } from "./dropping.js";
import { LABELS, field, filled, form, formData, valuesOf } from "./forms.js";
import { counted } from "./words.js";

const MOUNTINGS = [["", "not known"], ["rigid", "rigid"], ["flexible", "flexible"]];

export function plantView() {
  const [outcome, points] = [el("div.problems.stack"), el("div.stack")];
  const machine = el("div.pairs", field("asset"), field("area"), field("power_kw"), field("mounting", "", { options: MOUNTINGS }), field("interval_days"));
  const addPoint = () => points.append(el("fieldset.pairs.point",
    field("point", "", { placeholder: "motor DE" }), field("rpm"), field("min_rpm"), field("max_rpm"),
    field("bearings", "", { placeholder: "6312; NU 220" }),
    field("unit", "", { placeholder: "g" }), field("sample_rate_hz"), field("warning_mm_s"), field("alarm_mm_s"),
  ));
  const saved = ({ added, machines, notes }) => {
    show(outcome, el("div.banner.good.stack", { role: "status" },
      el("h2", `Saved. ${counted(added.length, "machine")} added, ${machines} in all.`), bullets(notes), el("div", link("#route", "Add a route", "primary"))));
    outcome.scrollIntoView();
  };
  async function save() {
    const own = [...points.children].map((point) => filled(valuesOf(point))).filter((row) => Object.keys(row).length);
    saved(await api("plant", { rows: (own.length ? own : [{}]).map((row) => ({ ...row, ...valuesOf(machine) })) }));
  }
  async function upload(files) {
    try {
      if (files.length !== 1) throw new Error("Drop one spreadsheet at a time. None was read.");
      saved(await api("plant/upload", formData({}, files[0].file)));
    } catch (error) {
      show(outcome, failure(error));
      outcome.scrollIntoView();
    }
  }
  addPoint();
  return [
    back("#fleet", "Fleet"),
    el("h1", "Add a machine"),
    outcome,
    el("section.card", form([
      el("p.note", "Only the name is needed. Power and mounting give the limits of ISO 20816-3. Speed and bearings let faultlens name the cause. Give the lowest and highest speed only if the speed varies. To change a machine, give its name and what is new."),
      machine, el("h2", "Its points"), points, el("div", button("Add another point", addPoint)),
    ], "Save the machine", save, LABELS)),
    el("section.card",
      el("h2", "Or many at once"),
      el("p.note", "A spreadsheet has a row for each point, and the columns machine, area, power_kw, mounting, point, rpm, bearings, unit and sample_rate_hz. For a speed that varies, add min_rpm and max_rpm. For gears, belts and vanes, add shaft, driven_by, teeth, pulleys_mm, belt_mm and vanes."),
      dropZone("Drop the spreadsheet here", "xlsx or CSV. Or tap to choose it.", upload),
    ),
  ];
}
