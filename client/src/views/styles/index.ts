import { withOwnVariables } from "../../theme.js";
import { baseStyles } from "./base.js";
import { chartStyles } from "./chart.js";
import { contentStyles } from "./content.js";
import { inputStyles } from "./inputs.js";
import { layoutStyles } from "./layout.js";
import { refreshStyles } from "./refresh.js";
import { tableStyles } from "./table.js";

const sheets = [
  baseStyles,
  contentStyles,
  inputStyles,
  tableStyles,
  chartStyles,
  layoutStyles,
  refreshStyles,
];

/** The rules of every component. In React they share a page with a project's own, so classes begin with `sf-`. */
export const componentStyles = withOwnVariables(sheets.join(""));
