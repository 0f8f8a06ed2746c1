/** All under `.report`, so that it also serves inside the page. */
export const STYLE = `
.report {
  --text: light-dark(#1a1f29, #e4e7ec); --muted: light-dark(#586173, #a0a8b7); --line: light-dark(#e1e4ea, #2c323c);
  --bar: light-dark(#2f6bd8, #7ba7f7); --paper: light-dark(#ffffff, #15181d);
  max-width: 860px; margin: 0 auto; padding: 24px 20px; color: var(--text); font: 14px/1.5 system-ui, sans-serif;
  overflow-wrap: anywhere; font-variant-numeric: tabular-nums; font-variant-ligatures: none;
}
.report h1 { margin: 0 0 10px; font-size: 20px; }
.report h2 { margin: 28px 0 6px; padding-top: 12px; border-top: 1px solid var(--line); font-size: 16px; }
.report h3, .report figcaption { margin: 18px 0 4px; font-size: 13px; font-weight: 600; }
.report p, .report figure { margin: 6px 0; }
.report .verdict { padding: 8px 14px; border-left: 4px solid; background: color-mix(in srgb, currentColor 8%, transparent); }
.report .verdict b { display: block; font-size: 16px; }
.report .verdict span { color: var(--text); }
.report .good { color: light-dark(#0a6b4d, #5fd0a6); }
.report .warn { color: light-dark(#875400, #eebb5c); }
.report .bad { color: light-dark(#b42318, #ff8f84); }
.report .muted, .report th { color: var(--muted); }
.report dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 14px; }
.report dt { font-weight: 600; }
.report dd { margin: 0; }
.report code { font: 12px ui-monospace, monospace; white-space: pre-wrap; }
.report table { width: 100%; border-collapse: collapse; font-size: 13px; }
.report th, .report td { padding: 2px 14px 2px 0; border-bottom: 1px solid var(--line); font-weight: 400; text-align: left; }
.report .number { width: 1%; text-align: right; white-space: nowrap; }
.report svg text { fill: var(--muted); font-size: 11px; }
.report .grid { stroke: var(--line); }
.report .bar { fill: var(--bar); }
.report .line { fill: none; stroke: var(--bar); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
.report .dots { stroke-width: 5; }
.report .mark path { stroke: currentColor; stroke-width: 1.5; stroke-dasharray: 4 3; }
.report .mark text { fill: currentColor; stroke: var(--paper); stroke-width: 3; paint-order: stroke; }
.report .tokens { line-height: 1.75; white-space: pre-wrap; }
.report .tokens span { padding: 2px 0; border-right: 1px solid var(--paper); }
.report .loss-1 { background: #d55e0028; } .report .loss-2 { background: #d55e0050; }
.report .loss-3 { background: #d55e0078; } .report .loss-4 { background: #d55e00a0; }
.report footer { margin-top: 28px; font-size: 12px; }
`;
