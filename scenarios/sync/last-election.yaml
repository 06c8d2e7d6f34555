version: 1
title: The counts of the day's last election, which has ids of its own, are sent too
verifies: [sync.reconnect, safe.no-lost-write]
start: { time: "18:30", stage: closed }
cases:
  - { name: uwb, user: uwb }
  - { name: bwb, user: bwb }
steps:
  - login: $user
  - network: offline
  - enter-results: last
  - save: { resource: ergebnisse, wahl: 1, stapel: 1, level: request }
  - network: online
