// The page can be read without this script. It adds search, links into folds, and the choice of a graph.
"use strict";

const search = document.getElementById("search");
const found = document.getElementById("found");
const drawn = document.getElementById("drawn");
const folds = [...document.querySelectorAll("#tasks .fold")];
const tasks = [...document.querySelectorAll(".task")];
const searchableText = new Map();
// Which folds were open before the search began.
const wasOpen = new Map();

function plain(text) {
  return text.normalize("NFKD").replace(/\p{Mark}/gu, "").toLowerCase();
}

function matches(task, words) {
  if (!searchableText.has(task)) {
    // Labels such as "Rule" stand in every task, and are left out.
    const parts = [...task.querySelectorAll("summary, dd, td, .steps span")];
    searchableText.set(task, plain(parts.map((part) => part.textContent).join(" ")));
  }
  return words.every((word) => searchableText.get(task).includes(word));
}

function filterFold(fold, isSearching) {
  const shown = fold.querySelectorAll(".task:not([hidden])").length;
  fold.hidden = shown === 0;
  fold.querySelector(".total").textContent = shown;
  if (isSearching && !wasOpen.has(fold)) {
    wasOpen.set(fold, fold.open);
    fold.open = true;
  } else if (!isSearching && wasOpen.has(fold)) {
    fold.open = wasOpen.get(fold);
    wasOpen.delete(fold);
  }
}

function filterTasks() {
  const words = plain(search.value).split(/\s+/).filter(Boolean);
  const isSearching = words.length > 0;
  for (const task of tasks) {
    task.hidden = isSearching && !matches(task, words);
  }
  for (const fold of folds) {
    filterFold(fold, isSearching);
  }
  document.body.classList.toggle("searching", isSearching);
  found.textContent = "";
  if (isSearching) {
    found.textContent = `${tasks.filter((task) => !task.hidden).length} of ${tasks.length} found`;
  }
}

function clearSearch() {
  if (search?.value) {
    search.value = "";
    filterTasks();
  }
}

function reveal(fragment) {
  const target = document.getElementById(fragment.slice(1));
  if (!target) {
    return;
  }
  clearSearch();
  if (target.matches(".task")) {
    target.closest(".fold").open = true;
    target.open = true;
    target.querySelector("summary").focus({ preventScroll: true });
  }
  target.scrollIntoView();
}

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
    clearSearch();
  } else {
    moveFocus(event);
  }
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

search?.addEventListener("input", filterTasks);
drawn?.addEventListener("change", showChosenGraph);
document.getElementById("graph")?.addEventListener("mouseover", markArrows);
document.getElementById("graph")?.addEventListener("focusin", markArrows);
document.addEventListener("keydown", onKey);
// A second click on the same link changes no hash, so clicks are followed too.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) {
    setTimeout(reveal, 0, link.getAttribute("href"));
  }
});
window.addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
