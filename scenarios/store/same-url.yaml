version: 1
title: The forms write to the URLs that they read from
verifies: [api.same-url, write.online, safe.no-lost-write]
start: { time: "18:30", stage: closed }
cases:
  - { name: uwb, user: uwb }
  - { name: bwb, user: bwb }
steps:
  - login: $user
  - save: wahlvorstand
  - save: eroeffnungsuhrzeit
  - enter-results: 1
  - read: wahlvorstand
  - read: eroeffnungsuhrzeit
  - expect: { at-backend: all }
