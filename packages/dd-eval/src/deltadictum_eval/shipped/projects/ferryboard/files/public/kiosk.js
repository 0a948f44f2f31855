function rowText(departure) {
  return `${departure.expected}  ${departure.to.name}  ${departure.status}`;
}

async function refresh() {
  const response = await fetch(`/departures/${location.hash.slice(1)}`);
  const rows = (await response.json()).map(rowText);
  document.getElementById("board").textContent = rows.join("\n");
}
