version: 1
title: Logging out sends what is dirty before the session ends
verifies: [safe.no-lost-write]
also-tests: [logout.sync]
steps:
  - login: uwb
  - fault: { service: wahlvorbereitung, method: POST, effect: { gateway: 503 } }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - save: { resource: urnenwahlvorbereitung, level: request }
  - clear-faults
  - fault: { service: wahlvorbereitung, method: POST, effect: { delay: 2s } }
  - logout
  - wait: 1m
  - expect: { at-backend: all }
