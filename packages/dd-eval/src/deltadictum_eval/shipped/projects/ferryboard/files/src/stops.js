export const STOPS = {
  KLM: { name: "Kilmory", stepFree: true },
  SKA: { name: "Skarra", stepFree: true },
  TOR: { name: "Torsay Pier", stepFree: false },
  ULV: { name: "Ulvaig", stepFree: false },
};
