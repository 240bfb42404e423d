// The page can be read without this script. It adds search, links into folds, the way back, and the choice of a graph.
"use strict";

const REMEMBER_AFTER_MS = 200;

const search = document.getElementById("search");
const found = document.getElementById("found");
const drawn = document.getElementById("drawn");
const folds = [...document.querySelectorAll(".fold")];
const tasks = [...document.querySelectorAll(".task")];
const milestones = [...document.querySelectorAll(".milestone")];
const searchableText = new Map();
// Where the reader was when the search began. It is null while there is no search.
let beforeSearch = null;
let rememberTimer;

// The reader's place

function currentPlace() {
  return {
    words: search?.value ?? "",
    beforeSearch,
    open: [...document.querySelectorAll("details[open]")].map((details) => details.id),
    graph: drawn?.selectedIndex,
    graphLeft: shownGraph()?.scrollLeft,
    top: window.scrollY,
  };
}

function returnTo(place) {
  beforeSearch = place.beforeSearch;
  if (search) {
    search.value = place.words;
    showHits();
  }
  const open = new Set(place.open);
  for (const details of document.querySelectorAll("details")) {
    details.open = open.has(details.id);
  }
  if (drawn) {
    drawn.selectedIndex = drawn.options[place.graph] ? place.graph : 0;
    showChosenGraph();
    shownGraph()?.scrollTo(place.graphLeft, 0);
  }
  window.scrollTo(0, place.top);
}

function rememberPlace() {
  history.replaceState(currentPlace(), "");
}

// A page is not told before Back or Forward leaves a place, and browsers limit how often it may write its history.
function rememberPlaceSoon() {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(rememberPlace, REMEMBER_AFTER_MS);
}

function arrive() {
  if (history.state) {
    returnTo(history.state);
  } else {
    reveal(location.hash);
  }
}

function followLink(event) {
  const fragment = event.target.closest("a")?.getAttribute("href");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!fragment || opensElsewhere) {
    return;
  }
  event.preventDefault();
  rememberPlace();
  history.pushState(null, "", fragment);
  reveal(fragment);
}

function reveal(fragment) {
  const target = document.getElementById(fragment.slice(1));
  if (!target) {
    return;
  }
  endSearch();
  if (target.matches("details")) {
    target.closest(".fold")?.setAttribute("open", "");
    target.open = true;
    target.querySelector("summary").focus({ preventScroll: true });
  }
  target.scrollIntoView();
}

// Search

function plain(text) {
  return text.normalize("NFKD").replace(/\p{Mark}/gu, "").toLowerCase();
}

function matches(entry, words) {
  if (!searchableText.has(entry)) {
    // Labels such as "Rule" and "open" stand in every entry, and are left out.
    const parts = entry.matches(".task") ? "summary, dd, td, .steps span" : ".heading b, .remark, .aim, .criteria";
    const texts = [...entry.querySelectorAll(parts)].map((part) => part.textContent);
    searchableText.set(entry, plain(texts.join(" ")));
  }
  return words.every((word) => searchableText.get(entry).includes(word));
}

function showHits() {
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  const isSearching = words.length > 0;
  for (const entry of [...milestones, ...tasks]) {
    entry.hidden = isSearching && !matches(entry, words);
  }
  for (const fold of folds) {
    const shown = fold.querySelectorAll("details:not([hidden])").length;
    fold.hidden = shown === 0;
    fold.querySelector(".total").textContent = shown;
  }
  document.body.classList.toggle("searching", isSearching);
  found.textContent = "";
  if (isSearching) {
    found.textContent = `${tasks.filter((task) => !task.hidden).length} of ${tasks.length} found`;
  }
}

function onSearchInput() {
  if (!search.value.trim()) {
    endSearch();
    return;
  }
  beforeSearch ??= { ...currentPlace(), words: "" };
  showHits();
  for (const fold of folds) {
    fold.open = true;
  }
  window.scrollTo(0, 0);
}

function endSearch() {
  if (beforeSearch) {
    returnTo(beforeSearch);
  }
}

// Keys

function shownHeadings() {
  return tasks
    .filter((task) => !task.hidden && task.closest(".fold").open)
    .map((task) => task.querySelector("summary"));
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isInList = event.target === search || event.target.matches(".task > summary");
  if (!step || !isInList) {
    return;
  }
  const stops = [search, ...shownHeadings()];
  stops[stops.indexOf(event.target) + step]?.focus();
  event.preventDefault();
}

function onKey(event) {
  if (!search || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key === "/" && event.target !== search) {
    search.focus();
    event.preventDefault();
  } else if (event.key === "Escape") {
    endSearch();
  } else {
    moveFocus(event);
  }
}

// The graph

function shownGraph() {
  return document.querySelector("figure:not([hidden]) .scroller");
}

function showChosenGraph() {
  document.querySelectorAll("#graph figure").forEach((figure, position) => {
    figure.hidden = position !== drawn.selectedIndex;
  });
}

function markArrows(event) {
  const task = event.target.closest("a")?.getAttribute("href");
  for (const arrow of document.querySelectorAll("figure:not([hidden]) .arrow")) {
    arrow.classList.toggle("marked", arrow.dataset.first === task || arrow.dataset.then === task);
  }
}

search?.addEventListener("input", onSearchInput);
drawn?.addEventListener("change", showChosenGraph);
document.getElementById("graph")?.addEventListener("mouseover", markArrows);
document.getElementById("graph")?.addEventListener("focusin", markArrows);
document.addEventListener("keydown", onKey);
document.addEventListener("click", followLink);
for (const change of ["scroll", "input", "toggle"]) {
  document.addEventListener(change, rememberPlaceSoon, { capture: true });
}
window.addEventListener("popstate", arrive);
history.scrollRestoration = "manual";
arrive();
