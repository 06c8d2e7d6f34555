version: 1
title: The forms take their values offline
verifies: [write.masked, write.dirty, safe.no-lost-write]
start: { time: "18:30", stage: closed }
cases:
  - { name: uwb, user: uwb }
  - { name: bwb, user: bwb }
steps:
  - login: $user
  - network: offline
  - save: wahlvorstand
  - save: eroeffnungsuhrzeit
  - enter-results: 1
  - read: wahlvorstand
  - read: eroeffnungsuhrzeit
  - network: online
  - wait: 1m
