version: 1
title: An entry without a body does not hold up the others
verifies: [sync.reconnect, safe.no-lost-write]
steps:
  - login: uwb
  - network: offline
  - save: { resource: waehlerverzeichnis, empty: true, level: request }
  - include: ../_three-saves.yaml
  - network: online
  - wait: 3m
  - expect: { at-backend: [eroeffnungsuhrzeit, urnenwahlvorbereitung, ereignisse] }
