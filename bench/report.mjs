// The rows of the trials as a Markdown table, and those with a ratio and a target as a plot.

const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const shown = (figure) => (typeof figure === "number" ? NUMBER.format(figure) : (figure ?? ""));

export const HEADER = "| | Aegra | Surfaced | Ratio | Target |\n|---|--:|--:|--:|---|";

export function line({ what, aegra, ours, ratio, target, met }) {
  const verdict = target && `${target}: ${met ? "met" : "**missed**"}`;
  return `| ${[what, aegra, ours, ratio, verdict].map(shown).join(" | ")} |`;
}

export function plot(rows) {
  const [left, longest, step] = [250, 380, 46];
  const pairs = rows.filter((row) => row.ratio && row.target);
  const bar = (y, figure, most, color) => {
    const width = Math.max(1, Math.round((longest * figure) / most));
    return `<rect x="${left}" y="${y}" width="${width}" height="14" rx="2" fill="${color}"/>
<text x="${left + width + 6}" y="${y + 12}">${shown(figure)}</text>`;
  };
  const bars = pairs.map(({ what, aegra, ours }, index) => {
    const [y, most] = [44 + index * step, Math.max(aegra, ours)];
    return `<text x="${left - 12}" y="${y + 20}" text-anchor="end">${what}</text>
${bar(y, aegra, most, "#9aa3ad")}\n${bar(y + 17, ours, most, "#0b6bcb")}`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 ${50 + pairs.length * step}"
 font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<g font-weight="600"><text x="${left}" y="24" fill="#6a737d">Aegra 0.11.0, tuned</text>
<text x="${left + 160}" y="24" fill="#0b6bcb">Surfaced</text></g>
${bars.join("\n")}
</svg>\n`;
}
