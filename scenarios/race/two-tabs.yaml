version: 1
title: Two tabs save and sync side by side
verifies: [safe.tabs, safe.no-lost-write]
steps:
  - login: uwb
  - open-tab
  - network: offline
  - include: ../_three-saves.yaml
  - tab: 1
  - save: { resource: ereignisse, level: request }
  - save: { resource: waehlerverzeichnis, level: request }
  - fault: { resource: eroeffnungsuhrzeit, method: POST, times: 1, effect: { delay: 3s } }
  - network: online
  - wait: 1m
