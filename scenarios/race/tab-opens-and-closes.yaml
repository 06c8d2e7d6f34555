version: 1
title: A tab is opened on unsent data, and the first is closed in the middle of its sync
verifies: [safe.tabs, safe.no-lost-write]
steps:
  - login: uwb
  - fault: { service: wahlvorbereitung, method: POST, effect: { gateway: 503 } }
  - include: ../_three-saves.yaml
  - open-tab
  - network: offline
  - clear-faults
  - fault: { resource: eroeffnungsuhrzeit, method: POST, times: 1, effect: hold }
  - network: { to: online, wait: false }
  - wait-for: { resource: eroeffnungsuhrzeit, method: POST }
  - tab: 1
  - close-tab
  - release: all
  - wait: 1m
