// The style sheet of every page.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace lanewise {

// Blue and orange stay apart for readers who confuse red and green.
inline constexpr llvm::StringLiteral Style = R"css(
:root {
  color-scheme: light dark;
  --paper: #fff; --ink: #1c2128; --faint: #636c76; --rule: #d5dae0;
  --shade: #f5f7f9; --mark: #fff3c4;
  --blue: #0b63ce; --pale: #9dc1ee; --orange: #c75400; --grey: #a3abb5;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #14181d; --ink: #e2e7ec; --faint: #97a1ac; --rule: #353d47;
    --shade: #1c2229; --mark: #443a12;
    --blue: #62a8ff; --pale: #365c8c; --orange: #f5934b; --grey: #66707c;
  }
}
body {
  max-width: 96rem; margin: 0 auto; padding: 1rem 1.5rem 4rem;
  background: var(--paper); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { font-size: 1.4rem; }
h2 { font-size: 1.05rem; margin: 2rem 0 .5rem; }
h3 { font-size: 1em; margin: 0; }
p { margin: .35rem 0; }
a { color: var(--blue); text-decoration: none; }
a:hover { text-decoration: underline; }
pre, .code, .line { font: 12.5px/1.5 ui-monospace, monospace; }
pre { white-space: pre-wrap; background: var(--shade); padding: .5rem; }
.faint { color: var(--faint); }

.scrolls { overflow-x: auto; }
table { border-collapse: collapse; margin: .35rem 0; overflow-wrap: normal; }
th { color: var(--faint); font-weight: normal; text-align: left; }
th, td { padding: .1rem .9rem .1rem 0; }
td.name { overflow-wrap: anywhere; min-width: 14rem; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.strong, .strong td { font-weight: bold; }
.track { width: 10rem; min-width: 6rem; }
.bar { display: block; height: .75rem; min-width: 1px; background: var(--pale); }
.bar.chosen, .bar.faster { background: var(--blue); }
.bar.stock, .bar.slower { background: var(--orange); }
.bar.scalar, .bar.old { background: var(--grey); }

.pair .bar + .bar { margin-top: 2px; }
.bar.measured { background: var(--blue); }
.key { display: inline-block; width: 1.6rem; margin: 0 .35rem 0 1rem; }
.key:first-child { margin-left: 0; }
summary { cursor: pointer; margin: .25rem 0; }

.plot { display: flex; flex-wrap: wrap; gap: 0 1.5rem; align-items: start; }
.plot svg { width: 44rem; max-width: 100%; }
.plot text { fill: var(--faint); font-size: 12px; }
.plot line { stroke: var(--rule); }
.plot path { fill: none; stroke: currentColor; stroke-width: 1.8; }
.plot path.predicted { stroke-dasharray: 4 4; stroke-width: 1.2; }
.plot circle { fill: currentColor; }
.plot .key { height: 3px; vertical-align: middle; background: currentColor; }
.hue0 { color: var(--blue); }
.hue1 { color: var(--orange); }
.hue2 { color: var(--faint); }
.hue3 { color: #12996b; }
.hue4 { color: #c263a6; }
.hue5 { color: #b89400; }
.hue6 { color: #38b0d6; }
.hue7 { color: #8a63e0; }

.stretch {
  display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr);
  gap: 0 1rem; align-items: start;
}
.lines { background: var(--shade); align-self: stretch; }
.line { display: flex; white-space: pre-wrap; tab-size: 4; }
.line::before {
  content: attr(data-number); flex: 0 0 3.2rem; padding-right: .8rem;
  text-align: right; color: var(--faint);
}
.line.marked { background: var(--mark); }
.line.gap { color: var(--faint); font-style: italic; }
.card {
  border: 1px solid var(--rule); border-left: 4px solid var(--grey);
  padding: .5rem .75rem; margin-bottom: .6rem; font-size: 13px;
}
.card.chosen, .card.faster { border-left-color: var(--blue); }
.card.slower { border-left-color: var(--orange); }
.card:target { outline: 2px solid var(--blue); }
@media (max-width: 70rem) {
  .stretch { grid-template-columns: minmax(0, 1fr); gap: .4rem; }
}
)css";

} // namespace lanewise
